// What the bins of a `Hist` hold, as columns.
#pragma once

#include "layout/layout.hpp"
#include "serrate/hist.hpp"

namespace serrate::detail {

/// The fields of `Storage`, in float64. Those that a storage lacks are no columns.
struct Moments {
  Column sum;
  Column sum2{};
  Column mean{};
  Column deviation2{};

  static Moments zeros(Index count, Storage storage);
  /// @throws ValueError unless `records` has the fields of `storage`, in float64.
  static Moments from_records(const Layout& records, Storage storage);
  [[nodiscard]] Layout to_records() const;
};

/// The moments of `count` bins, from entries that each have one of the int64 `bins`, or -1.
/// `weights` may be no column, and `samples` is one only for means.
Moments tally_entries(const Column& bins, Index count, Storage storage, const Column& weights,
                      const Column& samples);

/// The same, from entries that are themselves bins.
Moments pool(const Column& bins, Index count, const Moments& entries);

/// Several parts, end to end.
Moments concatenate(std::span<const Moments> parts);

}  // namespace serrate::detail

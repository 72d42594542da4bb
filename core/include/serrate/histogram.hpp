#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "serrate/array.hpp"

namespace serrate {

/// The bins along one axis. As in NumPy, each holds its lower edge and the last its upper one too.
struct Bins {
  Index count = 10;
  /// By default, from the smallest value to the largest.
  std::optional<std::pair<double, double>> range{};
  /// Ascending edges, which replace the two above.
  std::vector<double> edges{};

  Bins(Index bins = 10) : count(bins) {}
  Bins(Index bins, double low, double high) : count(bins), range(std::pair(low, high)) {}
  Bins(std::vector<double> ascending)
      : count(static_cast<Index>(ascending.size()) - 1), edges(std::move(ascending)) {}
};

struct Histogram {
  /// `int64`, or the dtype of real weights, which are summed in float64.
  Array counts;
  Array edges;
};

/// Counts every number in `array`, at any depth, on its device. Missing values, NaN and values
/// outside the bins are left out. `weights` is broadcast against `array`.
///
///     auto [counts, edges] = histogram(jets["pt"], {100, 0.0, 200.0});
///
/// @throws ValueError at once for bins that are not finite or do not ascend, and at a read if the
/// range is left to data that is not finite.
[[nodiscard]] Histogram histogram(const Array& array, const Bins& bins = {},
                                  const std::optional<Array>& weights = std::nullopt,
                                  CallSite where = Here::current());

struct Histogram2D {
  /// One row for each bin of `x`, and `float64` as in NumPy.
  Array counts;
  Array x_edges;
  Array y_edges;
};

/// Counts the pairs of `x` and `y`, which are broadcast against each other and `weights`. A pair
/// is left out if either number would be by `histogram`, which also tells what this throws.
///
///     auto map = histogram2d(jets["eta"], jets["phi"], {50, -2.5, 2.5}, {64, -3.2, 3.2});
[[nodiscard]] Histogram2D histogram2d(const Array& x, const Array& y, const Bins& x_bins = {},
                                      const Bins& y_bins = {},
                                      const std::optional<Array>& weights = std::nullopt,
                                      CallSite where = Here::current());

}  // namespace serrate

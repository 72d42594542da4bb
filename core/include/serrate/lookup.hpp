#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "serrate/histogram.hpp"
#include "serrate/scalar.hpp"

namespace serrate {

/// What becomes of a value outside an axis's bins. NaN counts as above them.
enum class Outside : std::uint8_t {
  error,      ///< The result fails when it is read.
  clamp,      ///< The nearest bin is used.
  wrap,       ///< The axis is periodic. NaN and the infinities are errors.
  otherwise,  ///< The result is the table's `otherwise`.
  flow,       ///< The table has two more entries on this axis: first for below, and last for above.
};

struct LookupAxis {
  /// Each bin holds its lower edge and not its upper one, the last included. Without a range or
  /// edges, the values are the integers that number the bins.
  Bins bins;
  Outside outside = Outside::error;
  /// For messages.
  std::string name{};
};

/// A table with a number for each bin of several axes, such as a scale factor. A lookup fuses with
/// the expressions around it.
///
///     const Lookup scale(table, {{eta_edges, Outside::error}, {pt_edges, Outside::clamp}});
///     const Array weights = scale({abs(muons["eta"]), muons["pt"]});
class Lookup {
 public:
  /// `table` has one dimension for each axis, or is flat with the last axis varying fastest. The
  /// lookup runs on its device. To meet one of its missing values is an error.
  /// @throws ValueError if the bins do not ascend or do not fit the table.
  Lookup(const Array& table, std::vector<LookupAxis> axes,
         double otherwise = std::numeric_limits<double>::quiet_NaN(),
         CallSite where = Here::current());

  /// The entries for one input an axis. The inputs are broadcast, and the result is missing where
  /// any of them is. Does not wait.
  /// @throws IndexError at a read, for a value that its axis refuses.
  [[nodiscard]] Array operator()(const std::vector<Operand>& inputs,
                                 CallSite where = Here::current()) const;

 private:
  std::vector<LookupAxis> axes_;
  double otherwise_;
  /// The flat table, and then each axis's edges.
  std::vector<Array> arrays_;
};

}  // namespace serrate

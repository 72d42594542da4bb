// Statistics, which reduce along an axis as the reducers of reduce.hpp do.
//
// Their operands and weights are broadcast together, and an item counts only if none of them is
// missing there. Sums are taken in float64, and of deviations from the mean, so that neither
// integers overflow nor large offsets cancel. The result is float64, except where float32 data
// and weights give float32 in Awkward Array.
//
// They throw AxisError at once if there is no such axis, and TypeError for records and strings.
#pragma once

#include <optional>

#include "serrate/reduce.hpp"

namespace serrate {

struct StatisticOptions {
  /// By default every item weighs 1.
  std::optional<Array> weight{};
  /// For variances and standard deviations, what is taken off the total weight before dividing.
  double ddof = 0;
  /// Leaves the reduced dimension in place with a size of 1.
  bool keepdims = false;
  /// Whether an empty list gives a missing value rather than NaN. By default it does for `nanmean`,
  /// `nanvar` and `nanstd`.
  std::optional<bool> mask_identity{};
};

#define SERRATE_STATISTIC(name, Default)                                                    \
  [[nodiscard]] Array name(const Array& x, Axis axis, const StatisticOptions& options = {}, \
                           CallSite where = Here::current());                               \
  template <class T = Default>                                                              \
  [[nodiscard]] AsyncValue<T> name(const Array& x, CallSite where = Here::current()) {      \
    return {name(x, std::nullopt, {}, where), where};                                       \
  }

#define SERRATE_PAIRED_STATISTIC(name, Default)                        \
  [[nodiscard]] Array name(const Array& x, const Array& y, Axis axis,  \
                           const StatisticOptions& options = {},       \
                           CallSite where = Here::current());          \
  template <class T = Default>                                         \
  [[nodiscard]] AsyncValue<T> name(const Array& x, const Array& y,     \
                                   CallSite where = Here::current()) { \
    return {name(x, y, std::nullopt, {}, where), where};               \
  }

/// The weighted mean.
///
///     mean([[1, 2], [], [3]], 1)  ->  [1.5, NaN, 3.0]
SERRATE_STATISTIC(mean, double)
/// The weighted mean of the squared deviations from the mean.
SERRATE_STATISTIC(var, double)
/// The square root of `var`. It is `std` in Python, a name that C++ has given to a namespace.
SERRATE_STATISTIC(stddev, double)
/// `mean`, with NaN in `x` taken as missing.
SERRATE_STATISTIC(nanmean, std::optional<double>)
/// `var`, with NaN in `x` taken as missing.
SERRATE_STATISTIC(nanvar, std::optional<double>)
/// `stddev`, with NaN in `x` taken as missing.
SERRATE_STATISTIC(nanstd, std::optional<double>)

/// The weighted mean of the products of the deviations of `x` and `y`.
SERRATE_PAIRED_STATISTIC(covar, double)
/// Pearson's correlation coefficient.
SERRATE_PAIRED_STATISTIC(corr, double)
/// The least-squares line through the points, as `LinearFit` records of `intercept`, `slope`,
/// `intercept_error` and `slope_error`. The errors take each weight as an inverse variance of `y`.
SERRATE_PAIRED_STATISTIC(linear_fit, Value)

#undef SERRATE_STATISTIC
#undef SERRATE_PAIRED_STATISTIC

/// The weighted mean of `x` to the power `n`.
[[nodiscard]] Array moment(const Array& x, double n, Axis axis,
                           const StatisticOptions& options = {}, CallSite where = Here::current());
template <class T = double>
[[nodiscard]] AsyncValue<T> moment(const Array& x, double n, CallSite where = Here::current()) {
  return {moment(x, n, std::nullopt, {}, where), where};
}

/// `exp(x)` over its sum along `axis`, without overflow. It has the shape of `x`.
///
///     softmax([[0, 0], [], [1000]])  ->  [[0.5, 0.5], [], [1.0]]
[[nodiscard]] Array softmax(const Array& x, int axis = -1, CallSite where = Here::current());

}  // namespace serrate

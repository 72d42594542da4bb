#include "ops/binning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "array/operation.hpp"
#include "graph/even_bins.hpp"
#include "graph/reals.hpp"
#include "ops/reducers.hpp"

namespace serrate::detail {
namespace {

/// Holds every int64 and every uint64.
using Wide = __int128_t;

/// From here on, a float64 stands for more than one integer.
constexpr Index first_inexact = Index{1} << std::numeric_limits<double>::digits;

constexpr double half = 0.5;

/// `bins.exact`, if all of those are integers.
std::vector<Wide> exact_integers(const Bins& bins) {
  std::vector<Wide> integers;
  for (const Scalar number : bins.exact) {
    if (is_floating(number.dtype())) return {};
    integers.push_back(number.dtype() == DType::uint64 ? Wide{number.as<std::uint64_t>()}
                                                       : Wide{number.as<Index>()});
  }
  return integers;
}

/// Whether `bins.exact` still says what `range` or `edges` does, which a caller may have changed.
bool is_exact_current(const Bins& bins) {
  const auto rounds_to = [](Scalar exact, double rounded) { return exact.as<double>() == rounded; };
  if (!bins.edges.empty()) return std::ranges::equal(bins.exact, bins.edges, rounds_to);
  return bins.range &&
         std::ranges::equal(bins.exact, std::array{bins.range->first, bins.range->second},
                            rounds_to);
}

void validate(const Bins& bins, std::span<const Wide> integers) {
  if (bins.count < 1) fail(ErrorKind::value, "there must be at least one bin");
  if (!bins.edges.empty()) {
    const auto descends = [](double a, double b) { return !(a <= b); };
    if (bins.edges.size() != static_cast<std::size_t>(bins.count) + 1 ||
        std::ranges::adjacent_find(bins.edges, descends) != bins.edges.end() ||
        !std::ranges::is_sorted(integers)) {
      fail(ErrorKind::value, "the bins' edges must ascend, and be one more than the bins");
    }
  } else if (bins.range &&
             (!std::isfinite(bins.range->second - bins.range->first) ||
              bins.range->first > bins.range->second || !std::ranges::is_sorted(integers))) {
    fail(ErrorKind::value,
         text("the range must be finite and ascend, not run from ", real_text(bins.range->first),
              " to ", real_text(bins.range->second)));
  }
}

/// A column of integers, each of which `dtype` holds.
Column upload(const std::vector<Wide>& integers, DType dtype) {
  std::vector<std::uint64_t> words(integers.begin(), integers.end());
  const DType whole = dtype == DType::uint64 ? dtype : DType::int64;
  return cast(Operation::current().copy_in(words.data(), whole, std::ssize(words)), dtype);
}

/// The bins of real `values` among float64 edges.
Column search_reals(const Column& edges, const Column& values, Index count) {
  const Column is_inside = (values >= element(edges, 0)) & (values <= element(edges, count));
  return where(is_inside, minimum(count_at_most(edges, values) - 1, count - 1), -1);
}

/// The bins of int64 or uint64 `values`, by a binary search that never leaves their dtype.
Column search_integers(std::vector<Wide> edges, const Column& values) {
  const bool is_signed = values.dtype() == DType::int64;
  const Wide lowest = is_signed ? INT64_MIN : 0;
  const Wide highest = is_signed ? Wide{INT64_MAX} : Wide{UINT64_MAX};
  // With the last edge one higher, every bin excludes its upper edge.
  ++edges.back();
  // Every value passes the edges up to `lowest`, and none passes those above `highest`.
  std::erase_if(edges, [&](Wide edge) { return edge > highest; });
  for (Wide& edge : edges) edge = std::max(edge, lowest);
  const Index size = std::ssize(edges);
  const Column sorted = upload(edges, values.dtype());
  Column passed = fill(0, values.size());
  for (auto step = static_cast<Index>(std::bit_floor(edges.size())); step > 0; step /= 2) {
    const Column next = passed + step;
    passed = where((next <= size) & (gather(sorted, next - 1) <= values), next, passed);
  }
  return passed - 1;
}

/// Each edge is the first integer of its bin.
Binning in_integer_range(Wide low, Wide high, Index count, const Column& values) {
  constexpr Index most_bins = Index{1} << 24;
  if (count > most_bins)
    fail(ErrorKind::value, text("a range beyond 2^53 can have at most ", most_bins, " bins"));
  std::vector<Wide> edges;
  for (Index i = 0; i <= count; ++i) edges.push_back(low + ((high - low) * i + count - 1) / count);
  if (low < 0 && high > INT64_MAX)
    fail(ErrorKind::overflow, "neither int64 nor uint64 holds both ends of the range");
  const DType dtype = low < 0 ? DType::int64 : high > INT64_MAX ? DType::uint64 : values.dtype();
  return {upload(edges, dtype), search_integers(edges, values)};
}

/// The ends are exact, and the edges between them are computed in the dtype of the ends.
Column even_edges(const Column& low, const Column& high, Index count) {
  const Column number = iota(count + Size(1));
  const Column step = (high - low) / constant(count, low.dtype());
  return where(equal(number, count), high, cast(number, low.dtype()) * step + low);
}

/// Equal bins in a given range, for values of the real type `T`.
template <class T>
Binning in_real_range(double low, double high, Index count, const Column& values) {
  using Limits = std::numeric_limits<T>;
  const DType dtype = dtype_of<T>;
  const Column edges = cast(even_edges(real(low), real(high), count), dtype);
  const double step = (high - low) / static_cast<double>(count);
  const double largest = std::max(std::abs(low), std::abs(high));
  // Each of the few roundings then moves a value or an edge by a small part of a bin.
  const bool is_accurate = step >= 32 * Limits::epsilon() * largest &&
                           step >= 1024 * Limits::min() && largest <= Limits::max() / 1024 &&
                           count < INT32_MAX;
  if (!is_accurate) return {edges, search_reals(as_real(edges), as_real(values), count)};

  // The last bin holds its upper edge. NaN is at no threshold or above it.
  const Column beyond = constant(std::nextafter(static_cast<T>(high), Limits::infinity()), dtype);
  const Column thresholds = where(equal(iota(count + Size(1)), count), beyond, edges);
  return {edges, EvenBins{values, thresholds}.numbers(low, step, count)};
}

/// The smallest and the largest of the values, or 0 and 1 if there are none.
std::pair<Column, Column> extremes(const Column& values, const Column& valid) {
  const Groups all{Segments::uniform(1, values.size()), values, valid, {}};
  const Column is_empty = equal(element(all.counts(), 0), 0);
  return {where(is_empty, 0, element(fold_any(abi::Fold::min, all), 0)),
          where(is_empty, 1, element(fold_any(abi::Fold::max, all), 0))};
}

/// Equal bins between uniform ends of the dtype of the real `values`.
Binning between(const Column& first, const Column& last, Index count, const Column& values) {
  require(opposite(is_finite(last - first)), [](Probe&) {
    return ErrorFacts{.cause = "the range of the data is not finite", .hint = "give a range"};
  });
  const Column margin = where(equal(first, last), constant(half, values.dtype()), 0);
  const Column low = first - margin;
  const Column high = last + margin;
  const Column edges = even_edges(low, high, count);
  const Column step = (as_real(high) - as_real(low)) / real(static_cast<double>(count));
  const Column guess = cast((as_real(values) - as_real(low)) / step, DType::int64);
  // The edges have been rounded, and it is they that decide.
  Column bin = minimum(maximum(guess, 0), count - 1);
  bin = bin - cast(values < gather(edges, bin), DType::int64) +
        cast(values >= gather(slice(edges, 1, count), bin), DType::int64);
  return {edges, where((values >= low) & (values <= high), minimum(bin, count - 1), -1)};
}

/// Equal bins that span int64 or uint64 data. Large integers are counted from the smallest of them,
/// so that they become reals without losing what tells them apart.
Binning over_integers(Index count, const Column& values, const Column& valid) {
  const auto [low, high] = extremes(values, valid);
  const auto limit = static_cast<double>(first_inexact);
  const Column is_large = (as_real(low) <= real(-limit)) | (as_real(high) >= real(limit));
  const auto placed = [&, &low = low](const Column& integers) {
    return where(is_large, as_real(cast(integers - low, DType::uint64)), as_real(integers));
  };
  const Binning binning = between(placed(low), placed(high), count, placed(values));
  return {where(is_large, binning.edges + as_real(low), binning.edges), binning.bins};
}

Binning bin_all(const Bins& bins, const Column& numbers, const Column& valid, DType dtype) {
  const bool has_exact = is_exact_current(bins);
  const std::vector<Wide> integers = has_exact ? exact_integers(bins) : std::vector<Wide>();
  validate(bins, integers);
  const bool are_wide = is_integer(numbers.dtype()) && item_size(numbers.dtype()) == sizeof(Index);
  const bool would_round = are_wide && !integers.empty() &&
                           (integers.front() <= -first_inexact || integers.back() >= first_inexact);
  if (!bins.edges.empty()) {
    const Column reals = Operation::current().copy_in(std::span(bins.edges));
    const DType given = has_exact ? bins.exact[0].dtype() : DType::float64;
    return {integers.empty() ? cast(reals, given) : upload(integers, given),
            would_round ? search_integers(integers, numbers)
                        : search_reals(reals, as_real(numbers), bins.count)};
  }
  if (would_round) return in_integer_range(integers[0], integers[1], bins.count, numbers);
  if (!bins.range && are_wide) return over_integers(bins.count, numbers, valid);
  const Column values = cast(numbers, dtype);
  if (!bins.range) {
    const auto [low, high] = extremes(values, valid);
    return between(low, high, bins.count, values);
  }
  const auto [low, high] = *bins.range;
  const double margin = low == high ? half : 0;
  const auto in_range = dtype == DType::float32 ? &in_real_range<float> : &in_real_range<double>;
  return in_range(low - margin, high + margin, bins.count, values);
}

}  // namespace

Binning bin_numbers(const Bins& bins, const Column& numbers, const Column& valid, DType dtype) {
  const Binning binning = bin_all(bins, numbers, valid, dtype);
  return {binning.edges, valid ? where(valid, binning.bins, -1) : binning.bins};
}

}  // namespace serrate::detail

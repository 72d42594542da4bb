#include "serrate/histogram.hpp"

#include <algorithm>
#include <cmath>

#include "array/operation.hpp"
#include "graph/primitives.hpp"
#include "graph/reals.hpp"
#include "layout/axis.hpp"
#include "ops/reducers.hpp"
#include "ops/samples.hpp"

namespace serrate {
namespace {

using namespace detail;

struct Samples {
  std::vector<Column> columns;
  /// Where none of them is missing.
  Column valid;
};

/// Every number of the operands, side by side.
Samples all_samples(const Operation& operation) {
  const auto [rows, valid] = unwrap(all_items(zip_numbers(operation.layouts(), "a histogram")));
  return {columns_of(rows), valid};
}

void validate(const Bins& bins) {
  if (bins.count < 1) fail(ErrorKind::value, "there must be at least one bin");
  if (!bins.edges.empty()) {
    const auto descends = [](double a, double b) { return !(a <= b); };
    if (bins.edges.size() != static_cast<std::size_t>(bins.count) + 1 ||
        std::ranges::adjacent_find(bins.edges, descends) != bins.edges.end()) {
      fail(ErrorKind::value, "the bins' edges must ascend, and be one more than the bins");
    }
  } else if (bins.range && (!std::isfinite(bins.range->second - bins.range->first) ||
                            bins.range->first > bins.range->second)) {
    fail(ErrorKind::value,
         text("the range must be finite and ascend, not run from ", real_text(bins.range->first),
              " to ", real_text(bins.range->second)));
  }
}

/// The outer edges, as uniform values: float64 if they are given, and else of the dtype of
/// `values`.
std::pair<Column, Column> range_of(const Bins& bins, const Column& values, const Column& valid) {
  constexpr double half = 0.5;
  if (bins.range) {
    const auto [low, high] = *bins.range;
    const double margin = low == high ? half : 0;
    return {real(low - margin), real(high + margin)};
  }
  const Groups all{Segments::uniform(1, values.size()), values, valid, {}};
  const Column is_empty = equal(element(all.counts(), 0), 0);
  const Column low = where(is_empty, 0, element(fold_any(abi::Fold::min, all), 0));
  const Column high = where(is_empty, 1, element(fold_any(abi::Fold::max, all), 0));
  require(opposite(is_finite(high - low)), [](Probe&) {
    return ErrorFacts{.cause = "the range of the data is not finite", .hint = "give a range"};
  });
  const Column margin = where(equal(low, high), constant(half, values.dtype()), 0);
  return {low - margin, high + margin};
}

struct Binning {
  Column edges;
  /// Each value's bin, or -1.
  Column bins;
};

/// The ends are exact, and the edges between them are computed in the dtype of the ends.
Column even_edges(const Column& low, const Column& high, Index count) {
  const Column number = iota(count + Size(1));
  const Column step = (high - low) / constant(count, low.dtype());
  return where(equal(number, count), high, cast(number, low.dtype()) * step + low);
}

/// Regular edges have the real `dtype`, and the numbers meet them in it.
Binning bin_values(const Bins& bins, const Column& numbers, const Column& valid, DType dtype) {
  validate(bins);
  const Index count = bins.count;
  const Column values = cast(numbers, bins.edges.empty() ? dtype : DType::float64);
  Column edges;
  Column bin;
  if (bins.edges.empty()) {
    const auto [low, high] = range_of(bins, values, valid);
    edges = cast(even_edges(low, high, count), dtype);
    const Column step = (as_real(high) - as_real(low)) / real(static_cast<double>(count));
    const Column guess = cast((as_real(values) - as_real(low)) / step, DType::int64);
    // The edges have been rounded, and it is they that decide.
    bin = minimum(maximum(guess, 0), count - 1);
    bin = bin - cast(values < gather(edges, bin), DType::int64) +
          cast(values >= gather(slice(edges, 1, count), bin), DType::int64);
  } else {
    edges = Operation::current().copy_in(std::span(bins.edges));
    bin = count_at_most(edges, values) - 1;
  }
  const Column is_inside = (values >= element(edges, 0)) & (values <= element(edges, count));
  return {edges, where(both(valid, is_inside), minimum(bin, count - 1), -1)};
}

Array flat_array(const Operation& operation, const Column& values) {
  return operation.finish(as_array(make_leaf(values)));
}

}  // namespace

Histogram histogram(const Array& array, const Bins& bins, const std::optional<Array>& weights,
                    CallSite where) {
  Operation operation("histogram", where, with_weights({array}, weights));
  operation.lineage().summarize();
  const auto [columns, valid] = all_samples(operation);
  // As in NumPy, float32 data meets regular edges in float32.
  const Binning binning = bin_values(bins, columns[0], valid, real_dtype(columns[0].dtype()));
  Column counts = tally(binning.bins, bins.count, weights ? as_real(columns[1]) : Column());
  if (weights) {
    const DType dtype = columns[1].dtype();
    counts = cast(counts, is_floating(dtype) ? dtype : DType::int64);
  }
  return {flat_array(operation, counts), flat_array(operation, binning.edges)};
}

Histogram2D histogram2d(const Array& x, const Array& y, const Bins& x_bins, const Bins& y_bins,
                        const std::optional<Array>& weights, CallSite where) {
  Operation operation("histogram2d", where, with_weights({x, y}, weights));
  operation.lineage().summarize();
  const auto [columns, valid] = all_samples(operation);
  // Here NumPy keeps float32 only for edges that it takes from the data.
  const DType common = real_dtype(promote(columns[0].dtype(), columns[1].dtype()));
  const Binning row = bin_values(x_bins, columns[0], valid, x_bins.range ? DType::float64 : common);
  const Binning column =
      bin_values(y_bins, columns[1], valid, y_bins.range ? DType::float64 : common);
  const Size cells = Size(x_bins.count) * Size(y_bins.count);
  require_room(cells, "bins");
  const Column cell =
      detail::where(minimum(row.bins, column.bins) < 0, -1, row.bins * y_bins.count + column.bins);
  const Column counts = as_real(tally(cell, cells, weights ? as_real(columns[2]) : Column()));
  return {operation.finish(as_array(make_regular(x_bins.count, y_bins.count, make_leaf(counts)))),
          flat_array(operation, row.edges), flat_array(operation, column.edges)};
}

}  // namespace serrate

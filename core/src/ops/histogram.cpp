#include "serrate/histogram.hpp"

#include <algorithm>
#include <cmath>

#include "graph/primitives.hpp"
#include "layout/axis.hpp"
#include "layout/broadcast.hpp"
#include "layout/describe.hpp"
#include "ops/operation.hpp"
#include "ops/promotion.hpp"
#include "ops/reducers.hpp"

namespace serrate {
namespace {

using namespace detail;

Column real(double value) { return constant(value, DType::float64); }

/// The numbers of all the operands side by side, and where none of them is missing.
struct Samples {
  std::vector<Column> columns;
  Column valid;
};

Samples samples_of(std::span<const Layout> operands) {
  const Layout rows =
      broadcast(operands, Align::numpy, [](const Level& level) -> std::optional<Layout> {
        if (level.has_options() || !level.is_innermost()) return std::nullopt;
        return make_record(Schema::tuple(level.inputs.size()),
                           {level.inputs.begin(), level.inputs.end()}, level.length());
      });
  const auto [records, valid] = unwrap(all_items(rows));
  Samples samples{{}, valid};
  for (const Layout& field : records.as<Record>()->fields()) {
    if (field.as<Leaf>() == nullptr)
      fail(ErrorKind::type, text("a histogram takes numbers, not ", brief_type(field)));
    samples.columns.push_back(field.as<Leaf>()->values);
  }
  return samples;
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

/// The outer edges, as uniform float64.
std::pair<Column, Column> range_of(const Bins& bins, const Column& values, const Column& valid) {
  constexpr double half = 0.5;
  if (bins.range) {
    const auto [low, high] = *bins.range;
    const double margin = low == high ? half : 0;
    return {real(low - margin), real(high + margin)};
  }
  const Groups all{Segments::uniform(1, values.size()), values, valid, {}};
  const Column is_empty = equal(element(all.counts(), 0), 0);
  const Column low =
      where(is_empty, real(0), cast(element(fold_any(abi::Fold::min, all), 0), DType::float64));
  const Column high =
      where(is_empty, real(1), cast(element(fold_any(abi::Fold::max, all), 0), DType::float64));
  require(opposite(high - low < highest(DType::float64)), [](Probe&) {
    return ErrorFacts{.cause = "the range of the data is not finite", .hint = "give a range"};
  });
  const Column margin = where(equal(low, high), real(half), real(0));
  return {low - margin, high + margin};
}

struct Binning {
  Column edges;
  /// Each value's bin, or -1.
  Column bins;
};

Binning bin_values(const Bins& bins, const Column& numbers, const Column& valid) {
  validate(bins);
  const Index count = bins.count;
  // As in NumPy, float32 data meets regular edges in float32.
  const bool is_single = numbers.dtype() == DType::float32 && bins.edges.empty();
  const Column values = cast(numbers, is_single ? DType::float32 : DType::float64);
  Column edges;
  Column bin;
  if (bins.edges.empty()) {
    const auto [low, high] = range_of(bins, values, valid);
    const Column step = (high - low) / real(static_cast<double>(count));
    const Column number = iota(count + Size(1));
    edges = cast(where(equal(number, count), high, cast(number, DType::float64) * step + low),
                 values.dtype());
    const Column guess = cast((cast(values, DType::float64) - low) / step, DType::int64);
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

}  // namespace

Histogram histogram(const Array& array, const Bins& bins, const std::optional<Array>& weights,
                    CallSite where) {
  std::vector<Array> operands{array};
  if (weights) operands.push_back(*weights);
  const Operation operation("histogram", where, operands);
  const Samples samples = samples_of(operation.layouts());
  const Binning binning = bin_values(bins, samples.columns[0], samples.valid);
  Column counts;
  if (weights) {
    const Column& amounts = samples.columns[1];
    counts = cast(tally(binning.bins, bins.count, cast(amounts, DType::float64)),
                  is_floating(amounts.dtype()) ? amounts.dtype() : DType::int64);
  } else {
    counts = tally(binning.bins, bins.count);
  }
  return {operation.finish(as_array(make_leaf(counts))),
          operation.finish(as_array(make_leaf(binning.edges)))};
}

}  // namespace serrate

#include "ops/hist_axis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "graph/reals.hpp"
#include "layout/describe.hpp"
#include "layout/take.hpp"
#include "layout/text.hpp"
#include "ops/bin_tables.hpp"
#include "ops/samples.hpp"
#include "serrate/value.hpp"

namespace serrate {

HistAxis HistAxis::regular(Index bins, double low, double high) {
  return {.count = bins, .edges = {low, high}};
}

HistAxis HistAxis::variable(std::vector<double> edges) {
  return {.kind = Kind::variable, .edges = std::move(edges)};
}

HistAxis HistAxis::integer(std::int32_t start, std::int32_t stop) {
  return {.kind = Kind::integer,
          .count = Index{stop} - start,
          .edges = {static_cast<double>(start), static_cast<double>(stop)}};
}

HistAxis HistAxis::boolean() {
  return {.kind = Kind::boolean, .underflow = false, .overflow = false};
}

HistAxis HistAxis::integer_categories(std::vector<Index> categories, bool grows) {
  return {Kind::integers, 0, {}, std::move(categories), {}, false, !grows, grows};
}

HistAxis HistAxis::string_categories(std::vector<std::string> categories, bool grows) {
  return {Kind::strings, 0, {}, {}, std::move(categories), false, !grows, grows};
}

Index HistAxis::size() const {
  switch (kind) {
    case Kind::variable: return std::ssize(edges) - 1;
    case Kind::boolean: return 2;
    case Kind::integers: return std::ssize(integers);
    case Kind::strings: return std::ssize(strings);
    default: return count;
  }
}

namespace detail {
namespace {

using Kind = HistAxis::Kind;

/// Integers are found by a search among reals, which hold these exactly.
constexpr Index largest_category = (Index{1} << 53) - 1;

void require_category(Index category) {
  if (category < -largest_category || category > largest_category) {
    fail({.cause = text("the category ", category, " needs more than 53 bits"), .value = category});
  }
}

template <class T>
void require_distinct(const std::vector<T>& categories) {
  if (std::set(categories.begin(), categories.end()).size() != categories.size())
    fail(ErrorKind::value, "an axis has the same category twice");
}

/// These give each value's bin, or -1 below the bins and their count above.
Column regular_bins(const HistAxis& axis, const Column& values) {
  const Column share = (values - real(axis.edges[0])) / real(axis.edges[1] - axis.edges[0]);
  const Column bin = cast(share * real(static_cast<double>(axis.count)), DType::int64);
  const Column found = where(share < real(1), where(share < real(0), -1, bin), axis.count);
  return axis.overflow ? found : where(equal(share, real(1)), axis.count - 1, found);
}

Column variable_bins(const HistAxis& axis, const Column& edges, const Column& values) {
  const Column last = real(axis.edges.back());
  const Column found = where(values < last, count_at_most(edges, values) - 1, axis.size());
  return axis.overflow ? found : where(equal(values, last), axis.size() - 1, found);
}

Column integer_category_bins(const HistAxis& axis, const Column& numbers) {
  if (axis.integers.empty()) return fill(0, numbers.size());
  std::vector<Index> order(axis.integers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index bin) { return axis.integers[bin]; });
  std::vector<double> sorted;
  for (const Index bin : order) sorted.push_back(static_cast<double>(axis.integers[bin]));
  const Operation& operation = Operation::current();
  const Column keys = operation.copy_in<double>(sorted);
  const Column values = as_real(numbers);
  const Column nearest = maximum(count_at_most(keys, values) - 1, 0);
  return where(equal(gather(keys, nearest), values),
               gather(operation.copy_in<Index>(order), nearest), axis.size());
}

Column string_category_bins(const HistAxis& axis, const Layout& strings) {
  Column bins = fill(axis.size(), strings.length());
  for (Index bin = 0; bin < axis.size(); ++bin) {
    const std::string& name = axis.strings[bin];
    const Column bytes = Operation::current().copy_in(name.data(), DType::uint8, std::ssize(name));
    const Layout one =
        make_list(Segments::uniform(1, std::ssize(name)), make_leaf(bytes), Flavor::string);
    bins = where(same_text(strings, one, fill(0, strings.length())), bin, bins);
  }
  return bins;
}

Column bins_on(const HistAxis& axis, const Column& edges, const Layout& items) {
  const Leaf* leaf = items.as<Leaf>();
  if (leaf == nullptr) return string_category_bins(axis, items);
  const Column& values = leaf->values;
  switch (axis.kind) {
    case Kind::regular: return regular_bins(axis, as_real(values));
    case Kind::variable: return variable_bins(axis, edges, as_real(values));
    case Kind::boolean: return cast(cast(values, DType::boolean), DType::int64);
    case Kind::integer: {
      const auto start = static_cast<Index>(axis.edges[0]);
      const Column numbers = whole_numbers(values, "an integer axis");
      return minimum(maximum(numbers, start - 1), start + axis.count) - start;
    }
    default: return integer_category_bins(axis, values);
  }
}

template <class T>
Index position_among(const HistAxis& axis, std::vector<T>& categories, const T& category) {
  const Index position = std::ranges::find(categories, category) - categories.begin();
  if (position < std::ssize(categories) || axis.overflow) return position;
  if (!axis.grows) return -1;
  categories.push_back(category);
  return position;
}

/// Passes each category that it has not met before to an axis.
class Grower final : public Sink {
 public:
  explicit Grower(HistAxis& axis) : axis_(&axis) {}

  void number(Scalar value) override {
    if (integers_.insert(value.as<Index>()).second) position_of(*axis_, value.as<Index>());
  }
  void string(std::string_view text) override {
    if (!strings_.contains(text)) position_of(*axis_, *strings_.emplace(text).first);
  }
  void bytes(std::string_view data) override { string(data); }
  void missing() override {}
  void begin_list() override {}
  void end_list() override {}
  void begin_record(bool /*is_tuple*/) override {}
  void field(std::string_view /*name*/) override {}
  void end_record() override {}

 private:
  HistAxis* axis_;
  std::set<Index> integers_;
  std::set<std::string, std::less<>> strings_;
};

}  // namespace

void validate(const HistAxis& axis) {
  if (is_categorical(axis)) {
    require_distinct(axis.integers);
    require_distinct(axis.strings);
    std::ranges::for_each(axis.integers, &require_category);
    if (axis.underflow || (axis.grows && axis.overflow))
      fail(ErrorKind::value, "categories have no underflow bin, nor an overflow bin if they grow");
    return;
  }
  if (axis.grows) fail(ErrorKind::not_implemented, "only an axis of categories can grow");
  require_bins(axis.size(), axis.kind == Kind::variable ? axis.edges : std::vector<double>());
  if (axis.kind != Kind::regular && axis.kind != Kind::integer) return;
  const double width = axis.edges.size() == 2 ? axis.edges[1] - axis.edges[0] : 0;
  if (!std::isfinite(width) || width == 0)
    fail(ErrorKind::value, "an axis needs two ends that are finite and differ");
}

void require_suitable(const HistAxis& axis, const Layout& items) {
  const Leaf* leaf = items.as<Leaf>();
  if (leaf != nullptr && leaf->is_unknown) return;
  if (axis.kind == Kind::strings) {
    if (!is_text(items))
      fail(ErrorKind::type, text("an axis of strings does not take ", brief_type(items)));
    return;
  }
  const Column& numbers = numbers_in(items, "an axis of numbers");
  if (axis.kind != Kind::regular && axis.kind != Kind::variable)
    whole_numbers(numbers, "an axis of integers, booleans or categories");
}

Column positions_on(const HistAxis& axis, const Column& edges, const Layout& items) {
  const Column position = bins_on(axis, edges, items) + Index{axis.underflow};
  return axis.overflow ? position : where(position < axis.extent(), position, -1);
}

Index position_of(HistAxis& axis, Index category) {
  if (axis.grows) require_category(category);
  return position_among(axis, axis.integers, category);
}

Index position_of(HistAxis& axis, const std::string& category) {
  return position_among(axis, axis.strings, category);
}

void grow(HistAxis& axis, const Array& values, CallSite where) {
  const Operation operation("fill", where, values);
  const List& all = *as_lists(operation[0]);
  const Layout unknown = make_list(filter(all, bins_on(axis, {}, all.content) >= axis.size()));
  Grower grower(axis);
  visit(operation.finish(unknown), grower, where);
}

std::vector<Index> merge_axis(HistAxis& axis, const HistAxis& other) {
  std::vector<Index> positions;
  if (axis.grows && other.grows && axis.kind == other.kind) {
    for (const Index category : other.integers) positions.push_back(position_of(axis, category));
    for (const std::string& name : other.strings) positions.push_back(position_of(axis, name));
    return positions;
  }
  if (axis != other) fail(ErrorKind::value, "the histograms have different axes");
  positions.resize(axis.extent());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

}  // namespace detail
}  // namespace serrate

#include <array>

#include "array/operation.hpp"
#include "graph/flags.hpp"
#include "graph/primitives.hpp"
#include "layout/broadcast.hpp"
#include "layout/describe.hpp"
#include "layout/merge.hpp"
#include "layout/text.hpp"
#include "ops/ordering.hpp"
#include "ops/samples.hpp"

namespace serrate {
namespace {

using namespace detail;

constexpr const char* name = "searchsorted";

/// The keys of the sorted items and of the values, which compare with each other.
struct Keys {
  Column known;
  Column sought;
  /// For integers without a common dtype: the values that lie outside the items' dtype.
  Column is_below{};
  Column is_above{};
};

Keys common_keys(const Layout& items, const Layout& values) {
  if (is_text(items) && is_text(values)) {
    const Column keys = text_keys(merge(std::array{items, values}));
    return {slice(keys, 0, items.length()), slice(keys, items.length(), values.length())};
  }
  if (is_text(items) != is_text(values)) {
    fail(ErrorKind::type, text("cannot search ", brief_type(items), " for ", brief_type(values)));
  }
  const Column& known = numbers_in(items, name);
  const Column& sought = numbers_in(values, name);
  const auto keys_in = [&](DType dtype) -> Keys {
    return {order_keys(make_leaf(cast(known, dtype)), Order::ascending, name),
            order_keys(make_leaf(cast(sought, dtype)), Order::ascending, name)};
  };
  const DType common = promote(known.dtype(), sought.dtype());
  if (!is_floating(common) || is_floating(known.dtype()) || is_floating(sought.dtype()))
    return keys_in(common);
  const bool is_unsigned = known.dtype() == DType::uint64;
  Keys keys = keys_in(is_unsigned ? DType::uint64 : DType::int64);
  (is_unsigned ? keys.is_below : keys.is_above) = cast(sought, DType::int64) < 0;
  return keys;
}

/// `lists` tells in which of the sorted lists each of the numbers or strings is sought.
Layout search(const List& sorted, const Column& lists, const Layout& values, Side side) {
  const Segments& segments = sorted.segments;
  const Grouped groups{segments, sorted.content};
  const auto [keys, sought, is_below, is_above] = common_keys(groups.content(), values);
  const Column valid = groups.valid();
  const Column counts = valid ? count_true(valid, segments) : segments.counts();
  const Column count = gather(counts, lists);
  const Column places = sorted_search(keys, fill(sought, values.length()), segments.start_of(lists),
                                      count, segments.longest(), side == Side::right);
  if (is_below) return make_leaf(where(is_below, 0, places));
  return make_leaf(is_above ? where(is_above, count, places) : places);
}

/// `values` has an item of any depth for each of the sorted lists.
Layout search_inside(const List& sorted, const Layout& values, Side side) {
  const std::array inputs{make_leaf(iota(values.length())), values};
  return broadcast(inputs, Align::left, [&](const Level& level) -> std::optional<Layout> {
    if (level.has_options() || !level.is_innermost()) return std::nullopt;
    return search(sorted, level.inputs[0].as<Leaf>()->values, level.inputs[1], side);
  });
}

}  // namespace

Array searchsorted(const Array& sorted, const Operand& values, Side side, CallSite where) {
  Operation operation(name, where, std::array{Operand(sorted), values});
  operation.require_values(false);
  if (dimensions(operation[0]) == 0) {
    fail(ErrorKind::type, text("only lists can be searched, not ", brief_type(operation[0])));
  }
  return operation.finish(
      broadcast(operation.layouts(), Align::left, [&](const Level& level) -> std::optional<Layout> {
        if (level.has_options() || dimensions(level.inputs[0]) > 1) return std::nullopt;
        return search_inside(*as_lists(level.inputs[0]), level.inputs[1], side);
      }));
}

}  // namespace serrate

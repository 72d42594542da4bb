#include "serrate/elementwise.hpp"

#include <algorithm>
#include <array>
#include <cfloat>

#include "graph/reals.hpp"
#include "layout/axis.hpp"
#include "layout/broadcast.hpp"
#include "layout/describe.hpp"
#include "layout/merge.hpp"
#include "layout/take.hpp"
#include "layout/text.hpp"
#include "ops/operation.hpp"
#include "ops/samples.hpp"
#include "ops/ufuncs.hpp"

namespace serrate {
namespace {

using namespace detail;

Layout choose_items(const Level& level) {
  const auto [flags, is_decided] = unwrap(level.inputs[0]);
  const Column condition = cast(numbers_in(flags, "the condition"), DType::boolean);
  const auto [first, first_valid] = unwrap(level.inputs[1]);
  const auto [second, second_valid] = unwrap(level.inputs[2]);
  const Size& length = level.length();
  if (first.as<Leaf>() == nullptr || second.as<Leaf>() == nullptr) {
    const Column positions = iota(length) + where(condition, 0, length);
    return take_or_none(merge(level.inputs.subspan(1)), positions, is_decided);
  }
  const Column& a = first.as<Leaf>()->values;
  const Column& b = second.as<Leaf>()->values;
  const DType dtype = promote(a.dtype(), b.dtype());
  Column valid;
  if (first_valid || second_valid) {
    valid = where(condition, both(first_valid, truth(true)), both(second_valid, truth(true)));
  }
  return make_option(both(is_decided, valid),
                     make_leaf(where(condition, cast(a, dtype), cast(b, dtype))));
}

/// Nothing, unless the ufunc is a test for equality and both its operands are strings.
std::optional<Layout> compare_text(std::string_view name, std::span<const Layout> inputs) {
  if (name != "equal" && name != "not_equal") return std::nullopt;
  if (inputs.size() != 2 || !is_text(inputs[0]) || !is_text(inputs[1])) return std::nullopt;
  const Column same = same_text(inputs[0], inputs[1], iota(inputs[0].length()));
  return make_leaf(name == "equal" ? same : opposite(same));
}

/// The usual case, which needs no broadcasting: numbers in the very same lists. Otherwise nothing.
template <class Action>
std::optional<Layout> through_shared_lists(const Layout& a, const Layout& b, const Action& action) {
  if (a.as<Leaf>() != nullptr && b.as<Leaf>() != nullptr)
    return action(Level{std::array{a, b}, 0, {}});
  const List* first = as_lists(a);
  const List* second = as_lists(b);
  if (first == nullptr || second == nullptr || first->flavor != second->flavor ||
      !first->segments.is(second->segments)) {
    return std::nullopt;
  }
  std::optional<Layout> content = through_shared_lists(first->content, second->content, action);
  return content ? std::optional(make_list(first->segments, std::move(*content), first->flavor))
                 : std::nullopt;
}

/// `with` holds the three replacements, broadcast against `values`.
Column replace_non_finite(const Column& values, std::span<const Layout> with,
                          const Replacements& given) {
  const DType dtype = values.dtype();
  const auto replacement = [&](std::size_t number) {
    return cast(numbers_in(with[number], "nan_to_num"), dtype);
  };
  const double largest = dtype == DType::float32 ? FLT_MAX : DBL_MAX;
  const Column high = given.posinf ? replacement(1) : constant(largest, dtype);
  const Column low = given.neginf ? replacement(2) : constant(-largest, dtype);
  return where(
      is_nan(values), replacement(0),
      where(equal(values, highest(dtype)), high, where(equal(values, lowest(dtype)), low, values)));
}

}  // namespace

Array ufunc(std::string_view name, std::span<const Operand> operands, CallSite where) {
  const Ufunc& function = Ufunc::named(name);
  const Operation operation(function.name, where, operands);
  if (operands.size() != function.arity) {
    fail(ErrorKind::type,
         text(name, " takes ", counted(static_cast<Index>(function.arity), "operand")));
  }
  // Plain numbers stay out of the broadcast, and join in as constants.
  std::array<Numbers, 2> numbers;
  std::span<const Layout> arrays = operation.layouts();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Scalar* plain = std::get_if<Scalar>(&operands[i].value);
    if (plain == nullptr) continue;
    numbers.at(i) = {constant(*plain, plain->dtype()), *plain};
    if (arrays.size() > 1) arrays = arrays.subspan(1 - i, 1);
  }
  const auto on_numbers = [&](const Level& level) {
    for (std::size_t i = 0, next = 0; i < operands.size(); ++i) {
      if (!numbers.at(i).plain)
        numbers.at(i).values = numbers_in(level.inputs[next++], function.name);
    }
    const Column result = function(std::span(numbers).first(operands.size()), level.live);
    return make_leaf(fill(result, level.length()));
  };
  if (std::optional<Layout> result =
          through_shared_lists(arrays.front(), arrays.back(), on_numbers)) {
    return operation.finish(*result);
  }
  return operation.finish(
      broadcast(arrays, Align::numpy, [&](const Level& level) -> std::optional<Layout> {
        if (level.has_options() || !level.is_innermost()) return std::nullopt;
        if (std::optional<Layout> verdicts = compare_text(name, level.inputs)) return verdicts;
        return on_numbers(level);
      }));
}

Array where(const Operand& condition, const Operand& if_true, const Operand& if_false,
            CallSite site) {
  const Operation operation("where", site, std::array{condition, if_true, if_false});
  return operation.finish(broadcast(operation.layouts(), Align::numpy, [](const Level& level) {
    return level.is_innermost() ? std::optional(choose_items(level)) : std::nullopt;
  }));
}

Array nan_to_num(const Array& array, const Replacements& with, CallSite where) {
  const Operation operation(
      "nan_to_num", where,
      std::array{Operand(array), with.nan, with.posinf.value_or(0), with.neginf.value_or(0)});
  return operation.finish(broadcast(
      operation.layouts(), Align::numpy, [&](const Level& level) -> std::optional<Layout> {
        const Layout& items = level.inputs[0];
        if (level.has_options() || !level.is_innermost() || items.as<Record>() != nullptr) {
          return std::nullopt;
        }
        const Leaf* leaf = items.as<Leaf>();
        if (leaf == nullptr || !is_floating(leaf->values.dtype())) return items;
        return make_leaf(replace_non_finite(leaf->values, level.inputs.subspan(1), with));
      }));
}

Array values_astype(const Array& array, DType dtype, CallSite where) {
  const Operation operation("values_astype", where, array);
  const Leaf* leaf = innermost(operation[0]).as<Leaf>();
  if (leaf != nullptr && !leaf->is_unknown && leaf->values.dtype() == dtype) return array;
  return operation.finish(
      map_numbers(operation[0], [&](const Column& values) { return cast(values, dtype); }));
}

}  // namespace serrate

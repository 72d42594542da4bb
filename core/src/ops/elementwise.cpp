#include "serrate/elementwise.hpp"

#include <algorithm>
#include <array>

#include "layout/axis.hpp"
#include "layout/broadcast.hpp"
#include "layout/describe.hpp"
#include "layout/merge.hpp"
#include "layout/take.hpp"
#include "ops/operation.hpp"
#include "ops/ufuncs.hpp"

namespace serrate {
namespace {

using namespace detail;

const Column& numbers_in(const Layout& layout, const char* name) {
  const Leaf* leaf = layout.as<Leaf>();
  if (leaf == nullptr) {
    fail(ErrorKind::type, text(name, " takes numbers, not ", brief_type(layout)),
         layout.as<Record>() != nullptr ? "select a field first" : "");
  }
  return leaf->values;
}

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
  return operation.finish(
      broadcast(arrays, Align::numpy, [&](const Level& level) -> std::optional<Layout> {
        if (level.has_options() || !level.is_innermost()) return std::nullopt;
        for (std::size_t i = 0, next = 0; i < operands.size(); ++i) {
          if (!numbers.at(i).plain)
            numbers.at(i).values = numbers_in(level.inputs[next++], function.name);
        }
        const Column result = function(std::span(numbers).first(operands.size()), level.live);
        return make_leaf(fill(result, level.length()));
      }));
}

Array where(const Operand& condition, const Operand& if_true, const Operand& if_false,
            CallSite site) {
  const Operation operation("where", site, std::array{condition, if_true, if_false});
  return operation.finish(broadcast(operation.layouts(), Align::numpy, [](const Level& level) {
    return level.is_innermost() ? std::optional(choose_items(level)) : std::nullopt;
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

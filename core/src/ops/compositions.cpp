// `stack` and `where` of one argument, which are made of other operations.
#include "array/operation.hpp"
#include "layout/describe.hpp"
#include "ops/samples.hpp"
#include "serrate/shape.hpp"
#include "serrate/slice.hpp"
#include "serrate/structure.hpp"

namespace serrate {

using namespace detail;

Array stack(std::span<const Array> items, CallSite where) {
  Operation operation("stack", where, items);
  if (items.empty()) fail(ErrorKind::value, "there must be at least one item to stack");
  std::vector<Array> rows;
  for (const Array& item : items) {
    const Array row = item[new_axis];
    rows.push_back(row.ndim() > 1 ? from_regular(row, 1) : row);
  }
  const Layout stacked = operation.bring(concatenate(rows));
  operation.lineage().select({});
  return operation.finish(stacked);
}

std::vector<Array> where(const Array& condition, CallSite site) {
  Operation operation("where", site, condition);
  if (condition.ndim() == 0) fail(ErrorKind::type, "where without choices takes an array");
  numbers_in(innermost(operation[0]), "where without choices");

  std::vector<Size> shape;
  Unwrapped level = unwrap(operation.bring(to_regular(condition, std::nullopt)));
  while (const List* lists = as_lists(level.content)) {
    shape.push_back(lists->segments.width());
    const Unwrapped items = unwrap(lists->content);
    level = {items.content, both(lists->segments.spread(level.valid), items.valid)};
  }
  const Column holds = cast(numbers_in(level.content, "where"), DType::boolean);
  Column rest = Selection(both(level.valid, holds)).positions();

  operation.lineage().select({});
  std::vector<Array> positions;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const Column outer = axis > 0 ? floor_divide(rest, shape[axis]) : Column();
    const Column own = outer ? rest - outer * shape[axis] : rest;
    positions.insert(positions.begin(), operation.finish(as_array(make_leaf(own))));
    rest = outer;
  }
  return positions;
}

}  // namespace serrate

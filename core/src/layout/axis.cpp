#include "layout/axis.hpp"

#include "array/operation.hpp"
#include "layout/take.hpp"

namespace serrate::detail {
namespace {

Layout descend(const Layout& layout, int axis, int depth, const Column& live,
               const ListChange& change) {
  if (const Option* option = layout.as<Option>()) {
    return make_option(option->valid,
                       descend(option->content, axis, depth, both(live, option->valid), change));
  }
  if (layout.as<Record>() != nullptr) {
    return map_fields(
        layout, [&](const Layout& field) { return descend(field, axis, depth, live, change); });
  }
  const List* list = as_lists(layout);
  if (list == nullptr) refuse_axis(axis, depth);
  if (axis < 0 && layout.min_depth() == layout.max_depth()) {
    if (layout.max_depth() + axis < 0) refuse_axis(axis, depth + layout.max_depth());
    axis += depth + layout.max_depth();
  }
  if (axis == depth) return change(*list, live);
  const Column inside = list->is_regular() ? list->segments.spread(live) : Column();
  return make_list(list->segments, descend(list->content, axis, depth + 1, inside, change),
                   list->flavor);
}

}  // namespace

void refuse_axis(int axis, int dimensions) {
  fail(ErrorKind::axis, text("axis=", axis, " exceeds the depth of this array (", dimensions, ")"));
}

Layout at_axis(const Layout& layout, int axis, const ListChange& change) {
  return descend(layout, axis, 0, {}, change);
}

int positive_axis(const Layout& layout, int axis) {
  if (axis >= layout.max_depth() || axis < -layout.min_depth())
    refuse_axis(axis, layout.max_depth());
  if (axis >= 0) return axis;
  if (layout.min_depth() != layout.max_depth()) {
    fail(ErrorKind::axis, text("axis=", axis, " is ambiguous, since the fields differ in depth"));
  }
  return axis + layout.max_depth();
}

Layout all_items(const Layout& layout) {
  const auto [content, valid] = unwrap(layout);
  const List* list = as_lists(content);
  return list != nullptr ? all_items(present_lists(*list, valid).content) : layout;
}

Layout map_numbers(const Layout& layout, const std::function<Column(const Column&)>& change) {
  const auto inside = [&](const Layout& content) { return map_numbers(content, change); };
  if (const Leaf* leaf = layout.as<Leaf>())
    return make_leaf(fill(change(leaf->values), layout.length()));
  if (const Option* option = layout.as<Option>())
    return make_option(option->valid, inside(option->content));
  if (const List* list = layout.as<List>()) {
    return list->is_text() ? layout
                           : make_list(list->segments, inside(list->content), list->flavor);
  }
  return map_fields(layout, inside);
}

}  // namespace serrate::detail

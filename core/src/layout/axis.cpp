#include "layout/axis.hpp"

#include "graph/check.hpp"
#include "layout/take.hpp"

namespace serrate::detail {
namespace {

Layout descend(const Layout& layout, int axis, int depth, const Column& live,
               const ListChange& change) {
  return layout.visit(
      [&](const Leaf&) -> Layout { refuse_axis(axis, depth); },
      [&](const List& list) {
        if (list.is_text()) refuse_axis(axis, depth);
        if (axis < 0 && layout.min_depth() == layout.max_depth()) {
          if (layout.max_depth() + axis < 0) refuse_axis(axis, depth + layout.max_depth());
          axis += depth + layout.max_depth();
        }
        if (axis == depth) return change(list, live);
        const Column inside = list.is_regular() ? list.segments.spread(live) : Column();
        return list.with_content(descend(list.content, axis, depth + 1, inside, change));
      },
      [&](const Record&) {
        return map_fields(
            layout, [&](const Layout& field) { return descend(field, axis, depth, live, change); });
      },
      [&](const Option& option) {
        return option.with_content(
            descend(option.content, axis, depth, both(live, option.valid), change));
      });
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
  return layout.visit(
      [&](const Leaf& leaf) {
        return make_leaf(fill(change(leaf.values), layout.length()))
            .with_parameters(leaf.parameters);
      },
      [&](const List& list) {
        return list.is_text() ? layout : list.with_content(inside(list.content));
      },
      [&](const Record&) { return map_fields(layout, inside); },
      [&](const Option& option) { return option.with_content(inside(option.content)); });
}

}  // namespace serrate::detail

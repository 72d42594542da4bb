#include "serrate/missing.hpp"

#include "layout/axis.hpp"
#include "layout/take.hpp"
#include "ops/operation.hpp"

namespace serrate {
namespace {

using namespace detail;

/// A field that is itself missing stays, since its record would otherwise lack it.
Layout drop_everywhere(const Layout& layout) {
  if (const Option* option = layout.as<Option>()) {
    return masked(drop_everywhere(option->content), option->valid);
  }
  if (layout.as<Record>() != nullptr) return map_fields(layout, &drop_everywhere);
  if (as_lists(layout) == nullptr) return layout;
  const List kept = without_missing(*as_lists(layout));
  return make_list(kept.segments, drop_everywhere(kept.content), kept.flavor);
}

}  // namespace

Array firsts(const Array& array, int axis, CallSite where) {
  const Operation operation("firsts", where, array);
  return operation.finish(at_axis(operation[0], axis, [](const List& lists, const Column&) {
    return take_or_none(lists.content, lists.segments.starts(), lists.segments.counts() > 0);
  }));
}

Array drop_none(const Array& array, Axis axis, CallSite where) {
  const Operation operation("drop_none", where, array);
  if (!axis) return operation.finish(drop_everywhere(operation[0]));
  return operation.finish(at_axis(operation[0], *axis, [](const List& lists, const Column& live) {
    const bool loses_width = lists.content.as<Option>() != nullptr;
    return make_list(without_missing(loses_width ? present_lists(lists, live) : lists));
  }));
}

}  // namespace serrate

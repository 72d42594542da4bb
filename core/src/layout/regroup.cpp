#include "layout/regroup.hpp"

#include "graph/planned.hpp"
#include "graph/primitives.hpp"
#include "layout/axis.hpp"
#include "layout/take.hpp"

namespace serrate::detail {
namespace {

struct Regrouped {
  /// For each old group, its new groups: as many as its longest list has items.
  Segments shape;
  Segments groups;
  /// For each item of the new groups, its position among the lists' items, and its list.
  Column positions;
  Column lists;
};

Regrouped regroup_regular(const Segments& groups, const Segments& lists) {
  const Segments shape = Segments::uniform(groups.count(), lists.width());
  const Segments to = groups.is_uniform()
                          ? Segments::uniform(shape.total(), groups.width())
                          : Segments::from_counts(shape.spread(groups.counts()), lists.total());
  const Column list = to.spread(shape.spread(groups.starts())) + to.ranks();
  return {shape, to, lists.start_of(list) + to.spread(shape.ranks()), list};
}

/// The positions of the items of one group's lists: every first item, then every second, and so on.
/// The inputs are the offsets, the number of items and the length of the longest list.
Column plan_transposition(std::span<const Column> inputs, const Resolver& resolve) {
  const Index count = resolve(inputs[0].size()) - 1;
  const Index total = resolve(size_from(inputs[1]));
  const Index longest = resolve(size_from(inputs[2]));
  const Segments from = Segments::from_offsets(inputs[0], count, total);
  // Testing a cell costs a small part of what sorting an item does.
  constexpr Index most_cells_per_item = 16;
  if (longest > most_cells_per_item * (total / count + 1)) {
    return sort_order(from.ranks(), Segments::uniform(1, total));
  }
  // A table with a column for each list, and a row for each position in one.
  const Segments table = Segments::uniform(longest, count);
  const Selection filled(table.parents() < from.count_of(table.ranks()));
  const Column cells = slice(filled.positions(), 0, total);
  const Column rows = floor_divide(cells, count);
  return from.start_of(cells - rows * count) + rows;
}

Regrouped regroup_all(const Segments& from) {
  const Size longest = from.longest();
  const Column order = planned<&plan_transposition, Node::Role::distinct_positions>(
      DType::int64, from.total(), {from.offsets(), Column(from.total()), Column(longest)});
  const Column ended = slice(running_totals(tally(from.counts(), longest)), 1, longest);
  return {Segments::uniform(1, longest),
          Segments::from_counts(Column(from.count()) - ended, from.total()), order,
          gather(from.parents(), order)};
}

/// `groups` divides the lists that `lists` describes.
Regrouped regroup(const Segments& groups, const List& lists) {
  const Segments& from = lists.segments;
  if (lists.is_regular()) return regroup_regular(groups, from);
  if (groups.count().is(1) && !from.is_uniform()) return regroup_all(from);
  const Segments shape =
      Segments::from_counts(maximum(fold(abi::Fold::max, from.counts(), groups), 0));
  const Column keys = from.positions_from(shape.start_of(groups.parents()));
  const Column order = sort_order(keys, groups.join(from));
  return {shape, Segments::from_counts(tally(keys, shape.total()), from.total()), order,
          gather(from.parents(), order)};
}

/// The items of `lists`, which are those of `outer`, in their new groups.
Grouped inner_groups(const Grouped& outer, const List& lists, const Regrouped& to) {
  const Column live = lists.is_regular() ? outer.valid() : Column();
  return {to.groups, take(lists.content, to.positions), live ? gather(live, to.lists) : Column(),
          gather(outer.positions(), to.lists)};
}

}  // namespace

Column Grouped::valid() const {
  const Column mask = both(live, unwrap(items).valid);
  return mask && mask.constant() != 1 ? mask : Column();
}

Layout reduce_groups(const Grouped& groups, const GroupAction& reduce) {
  const Layout content = groups.content();
  const List* lists = as_lists(content);
  if (lists == nullptr) return reduce(groups);
  const Regrouped to = regroup(groups.segments, *lists);
  return make_list(to.shape, reduce_groups(inner_groups(groups, *lists, to), reduce),
                   lists->flavor);
}

Layout transform_groups(const Grouped& groups, const GroupAction& change) {
  const auto [content, valid] = unwrap(groups.items);
  const List* lists = as_lists(content);
  if (lists == nullptr) return change(groups);
  const Regrouped to = regroup(groups.segments, *lists);
  const Layout changed = transform_groups(inner_groups(groups, *lists, to), change);
  const Size& total = lists->segments.total();
  const Layout in_place = take(changed, scatter(iota(total), to.positions, total));
  return rewrap(groups.items, valid, lists->with_content(in_place));
}

Layout transform_along(const Layout& layout, int axis, const GroupAction& change) {
  return at_axis(layout, axis, [&](const List& lists, const Column& /*live*/) {
    return lists.with_content(transform_groups({lists.segments, lists.content}, change));
  });
}

}  // namespace serrate::detail

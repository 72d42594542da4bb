#include "layout/regroup.hpp"

#include "graph/primitives.hpp"

namespace serrate::detail {
namespace {

Regrouped regroup_regular(const Segments& groups, const Segments& lists) {
  const Segments shape = Segments::uniform(groups.count(), lists.width());
  const Segments to = groups.is_uniform()
                          ? Segments::uniform(shape.total(), groups.width())
                          : Segments::from_counts(shape.spread(groups.counts()), lists.total());
  const Column list = to.spread(shape.spread(groups.starts())) + to.ranks();
  return {shape, to, lists.start_of(list) + to.spread(shape.ranks()), list};
}

}  // namespace

Regrouped regroup(const Segments& groups, const List& lists) {
  const Segments& from = lists.segments;
  if (lists.is_regular()) return regroup_regular(groups, from);
  const Segments shape =
      Segments::from_counts(maximum(fold(abi::Fold::max, from.counts(), groups), 0));
  const Column keys = from.positions_from(shape.start_of(groups.parents()));
  const Column order = sort_order(keys, groups.join(from));
  return {shape, Segments::from_counts(tally(keys, shape.total()), from.total()), order,
          gather(from.parents(), order)};
}

}  // namespace serrate::detail

#include "transforms/gradient/reductions.hpp"

#include "graph/primitives.hpp"
#include "graph/reals.hpp"

namespace serrate::detail {
namespace {

using abi::Fold;

Column how_many(const Column& flags, const Segments& lists, DType dtype) {
  return lists.spread(fold(Fold::sum, cast(flags, dtype), lists));
}

/// The positions that reverse each list.
Column backwards_in(const Segments& lists) {
  return lists.spread(lists.stops() - 1) - lists.ranks();
}

/// The product of the other items of each item's list. Dividing the whole product by the item
/// would fail wherever that is zero, or has underflowed.
Column cofactors(const Column& values, const Segments& lists) {
  const auto before = [&](const Column& items) {
    const Column running = accumulate(Fold::product, items, lists);
    return where(lists.ranks() > 0, gather(running, iota(lists.total()) - 1), 1);
  };
  const Column backwards = backwards_in(lists);
  return before(values) * gather(before(gather(values, backwards)), backwards);
}

Adjoint through_fold(const Adjoint& adjoint, Fold kind, const Column& values,
                     const Segments& lists) {
  Adjoint each = adjoint.taken([&] { return lists.parents(); });
  if (kind == Fold::sum) return each;
  if (kind == Fold::product) return each.times(cofactors(values, lists));
  // Items that tie for the extreme share its gradient.
  const Column wins = equal(values, lists.spread(fold(kind, values, lists))) | is_nan(values);
  return each.over(how_many(wins, lists, values.dtype())).only_where(wins);
}

/// The running sums from the other end of each list.
Adjoint through_running_sum(const Adjoint& adjoint, const Segments& lists) {
  const Column backwards = backwards_in(lists);
  const Column terms = gather(fill(adjoint.masked(), lists.total()), backwards);
  return adjoint.summed(gather(accumulate(Fold::sum, terms, lists), backwards), false);
}

/// A primitive is given its lists as their offsets, or their one width.
Segments lists_of(const Column& given, const Size& count, const Size& total) {
  return given.is_uniform() ? Segments::uniform(count, size_from(given))
                            : Segments::from_offsets(given, count, total);
}

}  // namespace

Adjoint through_primitive(const Adjoint& adjoint, const Column& result,
                          std::span<const NodePtr> inputs) {
  const Node& node = *result.node();
  Column first(inputs[0]);
  const Column second = inputs.size() > 1 ? Column(inputs[1]) : Column();
  switch (node.primitive) {
    case Primitive::fold:
      return through_fold(adjoint, static_cast<Fold>(node.bits), first,
                          lists_of(second, node.size, first.size()));
    case Primitive::accumulate:
      return through_running_sum(adjoint,
                                 lists_of(second, size_from(Column(inputs[2])), node.size));
    case Primitive::tally:
      return adjoint.taken([&] { return first; }).only_where((first >= 0) & (first < node.size));
    default: return adjoint;
  }
}

}  // namespace serrate::detail

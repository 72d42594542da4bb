#include "array/operation.hpp"
#include "graph/primitives.hpp"
#include "layout/axis.hpp"
#include "layout/describe.hpp"
#include "layout/take.hpp"
#include "ops/indexing.hpp"
#include "serrate/structure.hpp"

namespace serrate {
namespace {

using namespace detail;

Layout group_evenly(const List& lists, const Size& width, bool is_outermost) {
  const Segments& from = lists.segments;
  const Size& total = from.total();
  require((width < 0) | (total < width), [=](Probe& at) {
    return ErrorFacts{
        .cause = text("cannot make lists of ", at(width), " from ", counted(at(total), "item")),
        .value = at(width)};
  });
  const Size count = floor_divide(total, width);
  const Layout groups = make_regular(count, width, take(lists.content, iota(count * width)));
  if (is_outermost) return as_array(groups);

  const Column lengths = from.counts();
  require(differs(floor_divide(lengths, width) * width, lengths), [=](Probe& at) {
    return ErrorFacts{.cause = text("list ", at.position(), " has ", counted(at(lengths), "item"),
                                    ", which do not make lists of ", at(width)),
                      .list = at.position(),
                      .value = at(width)};
  });
  return make_list(Segments::from_offsets(floor_divide(from.offsets(), width), from.count(), count),
                   groups);
}

Segments checked_groups(const Column& counts, const Size& total) {
  require((counts < 0) | (counts > total), [=](Probe& at) {
    const Index count = at(counts);
    return ErrorFacts{
        .cause = text("the count ", count, " at position ", at.position(), " is ",
                      count < 0 ? "negative" : text("more than all ", at(total), " items")),
        .list = at.position(),
        .value = count};
  });
  const Column offsets = running_totals(counts);
  const Column sum = slice(offsets, counts.size(), 1);
  require(differs(sum, total), [=](Probe& at) {
    return ErrorFacts{.cause = text("the counts add up to ", at(sum), ", and there are ",
                                    counted(at(total), "item")),
                      .value = at(sum)};
  });
  return Segments::from_offsets(offsets, counts.size(), total);
}

/// Divides `groups` among the lists. An empty group between two lists goes to the earlier one.
Segments groups_of_lists(const Segments& lists, const Segments& groups, const Column& live) {
  const Column bounds = lists.offsets();
  const Column found =
      count_at_most(cast(groups.offsets(), DType::float64), cast(bounds, DType::float64)) - 1;
  const Column position = iota(lists.count() + 1);
  const Column earlier_lists = live ? Selection(live).rank(position) : position;
  const Column offsets = where(earlier_lists > 0, found, 0);
  const Column has_leftovers = equal(position, lists.count()) & differs(offsets, groups.count());
  require(differs(groups.start_of(offsets), bounds) | has_leftovers, [](Probe& at) {
    const Index list = std::max<Index>(at.position() - 1, 0);
    return ErrorFacts{.cause = text("the counts do not end where list ", list, " does"),
                      .list = list};
  });
  return Segments::from_offsets(offsets, lists.count(), groups.count());
}

}  // namespace

Array unflatten(const Array& array, const Operand& counts, int axis, CallSite where) {
  Operation operation("unflatten", where, std::array{Operand(array), counts});
  operation.lineage().select({});
  const List* given = as_lists(unwrap(operation[1]).content);
  const Unwrapped numbers = unwrap(given != nullptr ? given->content : operation[1]);
  const Leaf* leaf = numbers.content.as<Leaf>();
  if (leaf == nullptr || !(leaf->is_unknown || is_integer(leaf->values.dtype()))) {
    fail(ErrorKind::value, text("the counts must be an integer or a flat array of integers, not ",
                                brief_type(operation[1])));
  }
  const Column lengths = detail::where(both(numbers.valid, truth(true)), as_positions(*leaf), 0);
  return operation.finish(at_axis(operation[0], axis, [&](const List& all, const Column& live) {
    const bool is_outermost = &all == as_lists(unwrap(operation[0]).content);
    const List lists = present_lists(all, live);
    if (given == nullptr) return group_evenly(lists, size_from(element(lengths, 0)), is_outermost);
    const Segments groups = checked_groups(lengths, lists.segments.total());
    const Layout items = make_option(numbers.valid, make_list(groups, lists.content));
    return is_outermost ? as_array(items)
                        : make_list(groups_of_lists(lists.segments, groups, live), items);
  }));
}

}  // namespace serrate

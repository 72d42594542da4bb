#include "serrate/sort.hpp"

#include "array/operation.hpp"
#include "graph/flags.hpp"
#include "graph/key_runs.hpp"
#include "graph/leading.hpp"
#include "graph/primitives.hpp"
#include "layout/axis.hpp"
#include "layout/elements.hpp"
#include "layout/parameters.hpp"
#include "layout/take.hpp"
#include "layout/text.hpp"
#include "ops/ordering.hpp"
#include "ops/samples.hpp"

namespace serrate {
namespace {

using namespace detail;

/// What an operation gives for the items that it has chosen.
enum class Chosen : std::uint8_t { items, positions };

Layout with_var_lists(const Layout& layout) {
  const auto [content, valid] = unwrap(layout);
  if (content.as<Record>() != nullptr) {
    const Layout records = map_fields(content, &with_var_lists);
    return rewrap(layout, valid, blank(records, valid));
  }
  if (as_lists(content) == nullptr) return layout;
  const List lists = present_lists(*as_lists(content), valid);
  return rewrap(
      layout, valid,
      make_list({lists.segments, with_var_lists(lists.content), Flavor::var, lists.parameters}));
}

Array sort_along(const char* name, Chosen gives, const Array& array, int axis, Order order,
                 CallSite where) {
  const Operation operation(name, where, array);
  return operation.finish(
      transform_along(with_var_lists(operation[0]), axis, [&](const Grouped& groups) {
        const Column sorted = sorted_positions(groups, order, name);
        if (gives == Chosen::items) return take(without_carried_parameters(groups.items), sorted);
        const Segments& segments = groups.segments;
        return make_leaf(groups.places ? gather(groups.places, sorted)
                                       : sorted - segments.spread(segments.starts()));
      }));
}

/// Replaces the lists at `axis` with lists of other lengths; they are empty where they are missing.
Layout change_innermost_lists(const Layout& layout, int axis, const GroupAction& change) {
  return at_axis(layout, axis, [&](const List& given, const Column& live) {
    const List lists = present_lists(given, live);
    if (as_lists(unwrap(lists.content).content) != nullptr) {
      fail(ErrorKind::axis, text("axis=", axis, " is not the innermost"));
    }
    return change({lists.segments, lists.content});
  });
}

Array take_first(const char* name, Chosen gives, const Array& array, Index k, Order order,
                 CallSite where) {
  const Operation operation(name, where, array);
  if (k < 0) fail({.cause = text("k must not be negative, and is ", k), .value = k});
  return operation.finish(change_innermost_lists(operation[0], -1, [&](const Grouped& groups) {
    const Segments& from = groups.segments;
    const Column valid = groups.valid();
    const Segments to =
        Segments::from_counts(minimum(valid ? count_true(valid, from) : from.counts(), k));
    const Column chosen = Leading::positions(sorted_positions(groups, order, name), from, to);
    return make_list(to, gives == Chosen::items ? take(groups.content(), chosen)
                                                : make_leaf(chosen - to.spread(from.starts())));
  }));
}

Layout distinct_items(const Grouped& groups) {
  const List present = without_missing({groups.segments, groups.items, Flavor::var});
  const KeyRuns sorted(order_keys(present.content, Order::ascending, "unique"), present.segments);
  return make_list(sorted.lists(),
                   take(present.content, gather(sorted.order(), sorted.runs().starts())));
}

Layout lengths_of_runs(const Grouped& groups) {
  const Layout items = groups.content();
  const Size& total = groups.segments.total();
  const Column previous = previous_positions(total);
  const auto repeats = [&](const Column& values) {
    return equal(values, gather(values, previous));
  };
  Column continues;
  if (is_text(items)) {
    continues = same_text(items, items, previous);
  } else if (const Encoded* pairs = as_complex(items)) {
    continues = repeats(pairs->values) & repeats(pairs->imaginary);
  } else {
    continues = repeats(ordered_numbers(items, "run_lengths"));
    if (as_times(items) != nullptr) continues = continues & opposite(nan_flags(items));
  }
  if (const Column valid = groups.valid()) {
    const Column was_valid = gather(valid, previous);
    continues = where(valid, was_valid & continues, opposite(was_valid));
  }
  const Selection firsts(first_items(groups.segments) | opposite(continues));
  const Column starts = firsts.positions();
  const Column next = iota(firsts.count(), 1);
  const Column stops = where(next < firsts.count(), gather(starts, next), total);
  return make_list(firsts.of(groups.segments), make_leaf(stops - starts));
}

}  // namespace

Array sort(const Array& array, int axis, Order order, CallSite where) {
  return sort_along("sort", Chosen::items, array, axis, order, where);
}

Array argsort(const Array& array, int axis, Order order, CallSite where) {
  return sort_along("argsort", Chosen::positions, array, axis, order, where);
}

Array top_k(const Array& array, Index k, Order order, CallSite where) {
  return take_first("top_k", Chosen::items, array, k, order, where);
}

Array argtop_k(const Array& array, Index k, Order order, CallSite where) {
  return take_first("argtop_k", Chosen::positions, array, k, order, where);
}

Array unique(const Array& array, Axis axis, CallSite where) {
  const Operation operation("unique", where, array);
  const Layout layout = axis ? operation[0] : as_array(all_items(operation[0]));
  return operation.finish(change_innermost_lists(layout, axis.value_or(0), &distinct_items));
}

Array run_lengths(const Array& array, CallSite where) {
  const Operation operation("run_lengths", where, array);
  return operation.finish(change_innermost_lists(operation[0], -1, &lengths_of_runs));
}

}  // namespace serrate

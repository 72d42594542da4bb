#include "ops/reducers.hpp"

#include "graph/primitives.hpp"
#include "layout/axis.hpp"
#include "layout/describe.hpp"
#include "layout/regroup.hpp"
#include "layout/take.hpp"
#include "ops/operation.hpp"
#include "ops/promotion.hpp"

namespace serrate::detail {
namespace {

using abi::Fold;

/// The kernels take four dtypes. This maps the others to them, keeping their order.
Column to_ordered(const Column& values) {
  const DType dtype = values.dtype();
  if (is_floating(dtype)) return values;
  if (dtype == DType::uint64) return cast(values, DType::int64) ^ lowest(DType::int64);
  return cast(values, abi::lane_of(dtype) == abi::Lane::i32 ? DType::int32 : DType::int64);
}

Column from_ordered(const Column& results, DType dtype) {
  if (results.dtype() == dtype) return results;
  if (dtype == DType::uint64) return cast(results ^ lowest(DType::int64), dtype);
  // An empty list has given the wider dtype's extreme.
  return cast(minimum(maximum(results, lowest(dtype)), highest(dtype)), dtype);
}

Column locate(Fold kind, const Column& keys, const Groups& groups) {
  const Segments& segments = groups.segments;
  Column found = fold(kind, keys, segments);
  if (groups.valid) {
    // A missing value wins only a tie at the dtype's extreme, and then every value is that extreme.
    const Column first = fold(Fold::argmax, cast(groups.valid, DType::int32), segments);
    const auto is_real = [&](const Column& rank) {
      return (rank >= 0) & gather(groups.valid, segments.starts() + rank);
    };
    found = where(is_real(found), found, where(is_real(first), first, -1));
  }
  return groups.places ? where(found < 0, -1, gather(groups.places, segments.starts() + found))
                       : found;
}

Layout reduce_groups(const Segments& segments, const Layout& items, const Column& places,
                     const GroupReducer& reducer) {
  const auto [content, mask] = unwrap(items);
  const Column valid = mask && mask.constant() != 1 ? mask : Column();
  if (const Leaf* leaf = content.as<Leaf>())
    return reducer({segments, leaf->values, valid, places});
  if (as_lists(content) == nullptr) {
    fail(ErrorKind::type, text("only numbers can be reduced, not ", brief_type(content)),
         content.as<Record>() != nullptr ? "select a field first" : "");
  }
  const List lists = present_lists(*as_lists(content), mask);
  const Regrouped to = regroup(segments, lists);
  const Layout inner = reduce_groups(to.groups, take(lists.content, to.positions),
                                     gather(places ? places : segments.ranks(), to.lists), reducer);
  return make_list(to.shape, inner, lists.flavor);
}

}  // namespace

Column Groups::counts() const { return valid ? count_true(valid, segments) : segments.counts(); }

Column Groups::filled(const Column& column, const Column& neutral) const {
  return valid ? where(valid, column, neutral) : column;
}

Column count_true(const Column& flags, const Segments& segments) {
  if (segments.is_uniform()) return fold(Fold::sum, cast(flags, DType::int64), segments);
  // Counting bits needs no loop over a list, and a mask of the same flags shares the work.
  const Selection set(fill(flags, segments.total()));
  return set.rank(segments.stops()) - set.rank(segments.starts());
}

Column fold_any(Fold kind, const Groups& groups) {
  const DType dtype = groups.values.dtype();
  if (kind == Fold::sum && dtype == DType::boolean) {
    return count_true(both(groups.valid, groups.values), groups.segments);
  }
  if (kind == Fold::sum || kind == Fold::product) {
    const Column terms = is_floating(dtype) ? groups.values : cast(groups.values, DType::int64);
    const Column results =
        fold(kind, groups.filled(terms, Index{kind == Fold::product}), groups.segments);
    return is_unsigned(dtype) ? cast(results, DType::uint64) : results;
  }
  const bool seeks_low = kind == Fold::min || kind == Fold::argmin;
  const Column keys =
      to_ordered(groups.filled(groups.values, seeks_low ? highest(dtype) : lowest(dtype)));
  if (kind == Fold::argmin || kind == Fold::argmax) return locate(kind, keys, groups);
  return from_ordered(fold(kind, keys, groups.segments), dtype);
}

Layout reduce_along(const Layout& layout, Axis axis, bool keepdims, const GroupReducer& reducer) {
  if (axis) {
    return at_axis(layout, *axis, [&](const List& lists, const Column&) {
      const Layout results = reduce_groups(lists.segments, lists.content, {}, reducer);
      return keepdims ? make_regular(lists.segments.count(), 1, results) : results;
    });
  }
  const Layout items = all_items(layout);
  Layout result = reduce_groups(Segments::uniform(1, items.length()), items, {}, reducer);
  for (int kept = keepdims ? dimensions(layout) : 0; kept > 0; --kept) result = as_array(result);
  return result;
}

}  // namespace serrate::detail

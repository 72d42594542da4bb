#include "serrate/reduce.hpp"

#include "array/operation.hpp"
#include "graph/flags.hpp"
#include "layout/describe.hpp"
#include "layout/text.hpp"
#include "ops/promotion.hpp"
#include "ops/reducers.hpp"
#include "ops/samples.hpp"

namespace serrate {
namespace {

using namespace detail;
using abi::Fold;

/// What a reducer does with items that are no ordinary numbers.
enum class Takes : std::uint8_t { numbers, numbers_but_nan, numbers_or_text };

struct ReducerCall {
  const char* name;
  const Array& array;
  Axis axis;
  const ReduceOptions& options;
  CallSite where;
  Takes takes = Takes::numbers;

  Groups groups_of(const Grouped& grouped) const {
    if (takes == Takes::numbers_or_text && is_text(grouped.content())) {
      return {grouped.segments, {}, grouped.valid(), {}};
    }
    const Groups groups = Groups::of(grouped, name);
    return takes == Takes::numbers_but_nan ? groups.without_nan() : groups;
  }

  /// `reducer` gives a column, and `is_filled` tells from it and the groups which are not empty.
  template <class Reducer, class IsFilled>
  Array run(bool masks_by_default, const Reducer& reducer, const IsFilled& is_filled) const {
    const Operation operation(name, where, array);
    return operation.finish(
        reduce_along(operation[0], axis, options.keepdims, [&](const Grouped& grouped) {
          refuse_records(operation[0], name);
          const Groups groups = groups_of(grouped);
          const Column results = reducer(groups);
          const bool masks = options.mask_identity.value_or(masks_by_default);
          return make_option(masks ? is_filled(groups, results) : Column(), make_leaf(results));
        }));
  }

  static Column has_items(const Groups& groups, const Column& /*results*/) {
    return groups.counts() > 0;
  }

  void refuse_initial() const {
    if (options.initial) fail(ErrorKind::type, text(name, " takes no initial value"));
  }

  template <class Reducer>
  Array total(const Reducer& reducer, bool masks_by_default = false) const {
    const auto checked = [&](const Groups& groups) {
      refuse_initial();
      return reducer(groups);
    };
    return run(masks_by_default, checked, &has_items);
  }

  Array total(Fold kind) const {
    return total([&](const Groups& groups) { return fold_any(kind, groups); });
  }

  Array extreme(Fold kind) const {
    const auto reducer = [&](const Groups& groups) {
      Column results = fold_any(kind, groups);
      if (!options.initial) return results;
      const Scalar initial = *options.initial;
      const Column bound =
          converted({constant(initial, initial.dtype()), initial}, results.dtype());
      return kind == Fold::min ? minimum(results, bound) : maximum(results, bound);
    };
    return run(true, reducer, &has_items);
  }

  Array position(Fold kind) const {
    const auto reducer = [&](const Groups& groups) {
      refuse_initial();
      return fold_any(kind, groups);
    };
    return run(true, reducer, [](const Groups&, const Column& found) { return found >= 0; });
  }
};

Column count_equal_to(bool truth_value, const Groups& groups) {
  const Column flags = cast(groups.values, DType::boolean);
  return count_true(both(groups.valid, truth_value ? flags : opposite(flags)), groups.segments);
}

Column span_of(const Groups& groups, bool masks) {
  const DType given = groups.values.dtype();
  if (given == DType::boolean) fail(ErrorKind::type, "ptp is not defined for bool");
  const DType dtype = masks ? given : promote(given, DType::int64);
  const DType exact = given == DType::uint64 ? given : dtype;
  const Column span = cast(
      cast(fold_any(Fold::max, groups), exact) - cast(fold_any(Fold::min, groups), exact), dtype);
  return masks ? span : where(groups.counts() > 0, span, 0);
}

}  // namespace

Array sum(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"sum", array, axis, options, where}.total(Fold::sum);
}

Array prod(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"prod", array, axis, options, where}.total(Fold::product);
}

Array min(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"min", array, axis, options, where}.extreme(Fold::min);
}

Array max(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"max", array, axis, options, where}.extreme(Fold::max);
}

Array argmin(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"argmin", array, axis, options, where}.position(Fold::argmin);
}

Array argmax(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"argmax", array, axis, options, where}.position(Fold::argmax);
}

Array any(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"any", array, axis, options, where}.total(
      [](const Groups& groups) { return count_equal_to(true, groups) > 0; });
}

Array all(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"all", array, axis, options, where}.total(
      [](const Groups& groups) { return equal(count_equal_to(false, groups), 0); });
}

Array count(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"count", array, axis, options, where, Takes::numbers_or_text}.total(
      [](const Groups& groups) { return groups.counts(); });
}

Array count_nonzero(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"count_nonzero", array, axis, options, where}.total(
      [](const Groups& groups) { return count_equal_to(true, groups); });
}

Array ptp(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  const bool masks = options.mask_identity.value_or(true);
  return ReducerCall{"ptp", array, axis, options, where}.total(
      [&](const Groups& groups) { return span_of(groups, masks); }, masks);
}

Array nansum(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"nansum", array, axis, options, where, Takes::numbers_but_nan}.total(
      Fold::sum);
}

Array nanprod(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"nanprod", array, axis, options, where, Takes::numbers_but_nan}.total(
      Fold::product);
}

Array nanmin(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"nanmin", array, axis, options, where, Takes::numbers_but_nan}.extreme(
      Fold::min);
}

Array nanmax(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"nanmax", array, axis, options, where, Takes::numbers_but_nan}.extreme(
      Fold::max);
}

Array nanargmin(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"nanargmin", array, axis, options, where, Takes::numbers_but_nan}.position(
      Fold::argmin);
}

Array nanargmax(const Array& array, Axis axis, const ReduceOptions& options, CallSite where) {
  return ReducerCall{"nanargmax", array, axis, options, where, Takes::numbers_but_nan}.position(
      Fold::argmax);
}

}  // namespace serrate

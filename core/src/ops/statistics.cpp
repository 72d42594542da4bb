#include "serrate/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "array/operation.hpp"
#include "graph/reals.hpp"
#include "graph/softmax.hpp"
#include "layout/describe.hpp"
#include "layout/elements.hpp"
#include "ops/encoded_reducers.hpp"
#include "ops/samples.hpp"
#include "ops/ufuncs.hpp"
#include "serrate/complex.hpp"
#include "serrate/convert.hpp"
#include "serrate/elementwise.hpp"
#include "support/access.hpp"

namespace serrate {
namespace {

using namespace detail;
using abi::Fold;
using abi::Op;

/// Groups of weighted observations. Equal expressions share their nodes, so a sum that several
/// formulas ask for is computed once.
class Sample {
 public:
  Sample(const Grouped& grouped, bool is_weighted, bool skips_nan)
      : columns_(columns_of(grouped.content())),
        groups_{grouped.segments, columns_[0], grouped.valid(), {}} {
    if (skips_nan) groups_ = groups_.without_nan();
    if (!is_weighted) return;
    weights_ = columns_.back();
    columns_.pop_back();
  }

  [[nodiscard]] Column x() const { return as_real(columns_.front()); }
  [[nodiscard]] Column y() const { return as_real(columns_.back()); }

  // One for each group.
  [[nodiscard]] Column has_items() const { return groups_.counts() > 0; }
  [[nodiscard]] Column weight() const {
    return weights_ ? total(as_real(weights_)) : as_real(groups_.counts());
  }
  [[nodiscard]] Column mean(const Column& terms) const {
    const Segments& lists = groups_.segments;
    // The sum of one item is that item, which may itself be the sum of some other list.
    const bool has_own_fold = !lists.is_uniform() || !lists.width().is(1);
    const bool is_plain = !weights_ && !groups_.valid && has_own_fold;
    return compute(Op::divide, weighted_total(terms), weight(),
                   is_plain ? Node::Mark::mean : Node::Mark::none);
  }
  /// The weighted sum of the products of the deviations of `a` and `b` from their means.
  [[nodiscard]] Column comoment(const Column& a, const Column& b) const {
    return weighted_total(deviations(a) * deviations(b));
  }

  /// float32 if that is the dtype of the weights times `x`, and if asked, times `y`.
  [[nodiscard]] DType weighted_dtype(bool with_y = true) const {
    const auto is_single = [&](const Column& values) {
      return weights_ && promote(values.dtype(), weights_.dtype()) == DType::float32;
    };
    const bool single = is_single(columns_.front()) && (!with_y || is_single(columns_.back()));
    return single ? DType::float32 : DType::float64;
  }

 private:
  [[nodiscard]] Column total(const Column& terms) const {
    return fold_any(Fold::sum, {groups_.segments, terms, groups_.valid, {}});
  }
  [[nodiscard]] Column weighted_total(const Column& terms) const {
    return total(weights_ ? terms * as_real(weights_) : terms);
  }
  [[nodiscard]] Column deviations(const Column& values) const {
    return values - groups_.segments.spread(mean(values));
  }

  std::vector<Column> columns_;
  Groups groups_;
  Column weights_;
};

using Formula = std::function<Column(const Sample&)>;

struct StatisticCall {
  const char* name;
  std::vector<Array> data;
  Axis axis;
  const StatisticOptions& options;
  CallSite where;
  bool skips_nan = false;

  [[nodiscard]] bool masks() const { return options.mask_identity.value_or(skips_nan); }

  [[nodiscard]] Operation begin() const {
    return {name, where, with_weights(data, options.weight)};
  }

  [[nodiscard]] Layout reduce(const Operation& operation, const Formula& formula) const {
    const Layout tuples = zip_numbers(operation.layouts(), name);
    return reduce_along(tuples, axis, options.keepdims, [&](const Grouped& grouped) {
      const Sample sample(grouped, options.weight.has_value(), skips_nan);
      return make_option(masks() ? sample.has_items() : Column(), make_leaf(formula(sample)));
    });
  }

  void refuse_ddof() const {
    if (options.ddof != 0) fail(ErrorKind::type, text(name, " takes no ddof"));
  }

  /// As in Awkward Array, a result that gives NaN for an empty list is always float64.
  [[nodiscard]] Array run(const Formula& formula) const {
    const Operation operation = begin();
    return operation.finish(reduce(operation, [&](const Sample& sample) {
      return cast(formula(sample), masks() ? sample.weighted_dtype() : DType::float64);
    }));
  }

  [[nodiscard]] Array without_ddof(const Formula& formula) const {
    return run([&](const Sample& sample) {
      refuse_ddof();
      return formula(sample);
    });
  }

  [[nodiscard]] std::optional<Encoding> encoding() const {
    return merged_encoding(Access::state(data[0])->layout());
  }

  /// The same call for other numbers.
  [[nodiscard]] StatisticCall of(const Array& numbers) const {
    return {name, {numbers}, axis, options, where, skips_nan};
  }

  /// The call for one part of complex numbers, which is NaN where either is.
  [[nodiscard]] StatisticCall of_part(Array (*part)(const Array&, CallSite)) const {
    const Array values = part(data[0], where);
    return of(skips_nan ? serrate::where(isnan(data[0]), Scalar::exactly(NAN), values) : values);
  }

  [[nodiscard]] Array mean_of_times() const {
    const Operation operation = begin();
    refuse_ddof();
    if (options.weight) fail(ErrorKind::type, text(name, " of times takes no weights"));
    return operation.finish(
        reduce_along(operation[0], axis, options.keepdims, [&](const Grouped& grouped) {
          const std::optional<EncodedGroups> times = EncodedGroups::of(grouped, skips_nan);
          if (!times) refuse_items(grouped.content(), name);
          return make_option(masks() ? times->groups.counts() > 0 : Column(), times->mean());
        }));
  }

  [[nodiscard]] Array mean() const {
    const std::optional<Encoding> type = encoding();
    if (type && type->is_time()) return mean_of_times();
    if (type && type->is_complex()) {
      Operation operation = begin();
      return operation.finish(
          operation.bring(to_complex(of_part(&real_part).mean(), of_part(&imag_part).mean())));
    }
    return without_ddof([](const Sample& sample) { return sample.mean(sample.x()); });
  }

  [[nodiscard]] Array variance(bool takes_root) const {
    const std::optional<Encoding> type = encoding();
    const bool is_span = type && type->kind == Encoding::Kind::timedelta;
    if (is_span || (type && type->is_complex())) {
      Operation operation = begin();
      const Array total =
          is_span ? of(data[0] / from_value({*type, 1}, data[0].device())).variance(false)
                  : of_part(&real_part).variance(false) + of_part(&imag_part).variance(false);
      return operation.finish(operation.bring(takes_root ? sqrt(total) : total));
    }
    return run([&](const Sample& sample) {
      const Column weight = sample.weight();
      Column result = sample.comoment(sample.x(), sample.x()) / weight;
      if (options.ddof != 0) result = result * (weight / (weight - real(options.ddof)));
      return takes_root ? root_of_squares(result) : result;
    });
  }
};

Column slope(const Sample& sample) {
  return sample.comoment(sample.x(), sample.y()) / sample.comoment(sample.x(), sample.x());
}

Column intercept(const Sample& sample) {
  return sample.mean(sample.y()) - slope(sample) * sample.mean(sample.x());
}

Column slope_error(const Sample& sample) {
  // The weight cancels, except that it makes an empty list give NaN.
  const Column weight = sample.weight();
  return compute(Op::sqrt, weight / (weight * sample.comoment(sample.x(), sample.x())));
}

Column intercept_error(const Sample& sample) {
  const Column centre = sample.mean(sample.x());
  return compute(Op::sqrt, real(1) / sample.weight() +
                               centre * centre / sample.comoment(sample.x(), sample.x()));
}

Layout normalize_exponentials(const Grouped& grouped) {
  const Groups groups = Groups::of(grouped, "softmax");
  const Column reals = cast(groups.values, promote(groups.values.dtype(), DType::float32));
  const Column shares = Softmax::shares(reals, groups.valid, groups.segments);
  return make_option(unwrap(grouped.items).valid, make_leaf(shares));
}

}  // namespace

Array mean(const Array& x, Axis axis, const StatisticOptions& options, CallSite where) {
  return StatisticCall{"mean", {x}, axis, options, where}.mean();
}

Array var(const Array& x, Axis axis, const StatisticOptions& options, CallSite where) {
  return StatisticCall{"var", {x}, axis, options, where}.variance(false);
}

Array stddev(const Array& x, Axis axis, const StatisticOptions& options, CallSite where) {
  return StatisticCall{"std", {x}, axis, options, where}.variance(true);
}

Array nanmean(const Array& x, Axis axis, const StatisticOptions& options, CallSite where) {
  return StatisticCall{"nanmean", {x}, axis, options, where, true}.mean();
}

Array nanvar(const Array& x, Axis axis, const StatisticOptions& options, CallSite where) {
  return StatisticCall{"nanvar", {x}, axis, options, where, true}.variance(false);
}

Array nanstd(const Array& x, Axis axis, const StatisticOptions& options, CallSite where) {
  return StatisticCall{"nanstd", {x}, axis, options, where, true}.variance(true);
}

Array covar(const Array& x, const Array& y, Axis axis, const StatisticOptions& options,
            CallSite where) {
  return StatisticCall{"covar", {x, y}, axis, options, where}.without_ddof(
      [](const Sample& sample) {
        return sample.comoment(sample.x(), sample.y()) / sample.weight();
      });
}

Array corr(const Array& x, const Array& y, Axis axis, const StatisticOptions& options,
           CallSite where) {
  return StatisticCall{"corr", {x, y}, axis, options, where}.without_ddof([](const Sample& sample) {
    const Column a = sample.x();
    const Column b = sample.y();
    return sample.comoment(a, b) / compute(Op::sqrt, sample.comoment(a, a) * sample.comoment(b, b));
  });
}

Array linear_fit(const Array& x, const Array& y, Axis axis, const StatisticOptions& options,
                 CallSite where) {
  const StatisticCall call{"linear_fit", {x, y}, axis, options, where};
  const Operation operation = call.begin();
  call.refuse_ddof();
  const auto field = [&](Column (*formula)(const Sample&), bool uses_y) {
    return call.reduce(operation, [&](const Sample& sample) {
      return cast(formula(sample), sample.weighted_dtype(uses_y));
    });
  };
  std::vector<Layout> fields{field(&intercept, true), field(&slope, true),
                             field(&intercept_error, false), field(&slope_error, false)};
  // As in Awkward Array, the records are the outermost items, and any lists are inside them.
  const bool is_array = dimensions(fields[0]) > 0;
  const Column valid = unwrap(fields[0]).valid;
  for (Layout& each : fields) {
    if (is_array) each = Layout(as_lists(unwrap(each).content)->content);
  }
  const Size length = fields[0].length();
  const Layout fits =
      make_record({{"intercept", "slope", "intercept_error", "slope_error"}, false, "LinearFit"},
                  std::move(fields), length);
  return operation.finish(is_array ? make_option(valid, as_array(fits)) : fits);
}

Array moment(const Array& x, double n, Axis axis, const StatisticOptions& options, CallSite where) {
  const StatisticCall call{"moment", {x}, axis, options, where};
  const Operation operation = call.begin();
  call.refuse_ddof();
  return operation.finish(call.reduce(operation, [&](const Sample& sample) {
    const Column powers =
        Ufunc::named("power")(std::array{Numbers{sample.x()}, Numbers{real(n), n}}, {});
    return cast(sample.mean(powers), sample.weighted_dtype());
  }));
}

Array softmax(const Array& x, int axis, CallSite where) {
  const Operation operation("softmax", where, x);
  return operation.finish(transform_along(operation[0], axis, &normalize_exponentials));
}

}  // namespace serrate

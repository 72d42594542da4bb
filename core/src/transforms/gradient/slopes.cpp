#include "transforms/gradient/slopes.hpp"

#include <numbers>
#include <stdexcept>

namespace serrate::detail {
namespace {

using abi::Op;

/// For `y = op(x)`.
Adjoint through_unary(Op op, const Adjoint& g, const Column& y, const Column& x) {
  const auto number = [&](double value) { return constant(value, y.dtype()); };
  const auto root = [](const Column& square) { return compute(Op::sqrt, square); };
  const auto one_minus_square = [&] { return (number(1) - x) * (number(1) + x); };
  switch (op) {
    case Op::convert: return g.with(cast(g.value, x.dtype()));
    case Op::negative: return g.scaled(-1);
    case Op::absolute:
      return g.times(compute(Op::copysign, number(1), x)).only_where(differs(x, 0));
    case Op::sqrt: return g.over(y).scaled(0.5);
    case Op::cbrt: return g.over(y * y * number(3));
    case Op::exp: return g.times(y);
    case Op::exp2: return g.times(y * number(std::numbers::ln2));
    case Op::expm1: return g.times(compute(Op::exp, x));
    case Op::log: return g.over(x);
    case Op::log2: return g.over(x * number(std::numbers::ln2));
    case Op::log10: return g.over(x * number(std::numbers::ln10));
    case Op::log1p: return g.over(x + number(1));
    case Op::sin: return g.times(compute(Op::cos, x));
    case Op::cos: return g.times(compute(Op::sin, x)).scaled(-1);
    case Op::tan: return g.times(y * y + number(1));
    case Op::asin: return g.over(root(one_minus_square()));
    case Op::acos: return g.over(root(one_minus_square())).scaled(-1);
    case Op::atan: return g.over(x * x + number(1));
    case Op::sinh: return g.times(compute(Op::cosh, x));
    case Op::cosh: return g.times(compute(Op::sinh, x));
    case Op::tanh: return g.times(number(1) - y * y);
    case Op::asinh: return g.over(compute(Op::hypot, x, number(1)));
    case Op::acosh: return g.over(root(x - number(1)) * root(x + number(1)));
    case Op::atanh: return g.over(one_minus_square());
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::rint: return {};
    default: throw std::logic_error("an instruction on reals lacks its gradient rule");
  }
}

/// The greater of two that tie gets half, as a central difference would give.
Adjoint through_extreme(const Adjoint& g, const Column& greater, const Column& lesser) {
  const Column half = g.value * constant(0.5, g.value.dtype());
  return g.with(where(equal(greater, lesser), half, g.value))
      .only_where(opposite(greater < lesser));
}

/// For `y = op(a, b)`.
Adjoint through_binary(Op op, const Adjoint& g, const Column& y, const Column& a, const Column& b,
                       bool to_a) {
  const auto number = [&](double value) { return constant(value, y.dtype()); };
  const Column& own = to_a ? a : b;
  const Column& other = to_a ? b : a;
  switch (op) {
    case Op::add: return g;
    case Op::subtract: return g.scaled(to_a ? 1 : -1);
    case Op::multiply:
      if (a.is(b)) return to_a ? g.times(a).scaled(2) : Adjoint();
      return g.times(other);
    case Op::divide: return to_a ? g.over(b) : g.over(b).times(y).scaled(-1);
    case Op::maximum: return through_extreme(g, own, other);
    case Op::minimum: return through_extreme(g, other, own);
    case Op::remainder: return to_a ? g : g.times(floor_divide(a, b)).scaled(-1);
    case Op::fmod: return to_a ? g : g.times(compute(Op::rint, (a - y) / b)).scaled(-1);
    case Op::power:
      if (to_a) return g.times(b * compute(Op::power, a, b - number(1))).only_where(differs(b, 0));
      return g.times(y * compute(Op::log, a)).only_where(differs(a, 0));
    case Op::hypot: return g.times(own / y).only_where(differs(y, 0));
    case Op::atan2: return g.times(other / (a * a + b * b)).scaled(to_a ? 1 : -1);
    case Op::copysign:
      return to_a ? through_unary(Op::absolute, g, y, a).times(compute(Op::copysign, number(1), b))
                  : Adjoint();
    case Op::floor_divide: return {};
    default: throw std::logic_error("an instruction on reals lacks its gradient rule");
  }
}

}  // namespace

Adjoint through_instruction(const Adjoint& adjoint, const Column& result,
                            std::span<const NodePtr> inputs, std::size_t number) {
  const Op op = result.node()->op;
  const Column first(inputs[0]);
  if (op == Op::select) return adjoint.only_where(number == 1 ? first : opposite(first));
  if (inputs.size() == 1) return through_unary(op, adjoint, result, first);
  return through_binary(op, adjoint, result, first, Column(inputs[1]), number == 0);
}

}  // namespace serrate::detail

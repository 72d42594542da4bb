#include "transforms/gradient/slopes.hpp"

#include <numbers>
#include <stdexcept>

namespace serrate::detail {
namespace {

using abi::Op;

/// The greater of two that tie gets half, as a central difference would give.
Adjoint through_extreme(const Adjoint& g, const Column& greater, const Column& lesser) {
  const Column half = g.value * constant(0.5, g.value.dtype());
  return g.with(where(equal(greater, lesser), half, g.value))
      .only_where(opposite(greater < lesser));
}

}  // namespace

Adjoint through_instruction(const Adjoint& g, const Column& y, std::span<const NodePtr> inputs,
                            std::size_t input) {
  // The instruction is y = op(x), or y = op(a, b).
  const Column a(inputs.front());
  const Column b(inputs.back());
  const Column& x = a;
  const bool to_a = input == 0;
  const Column& own = to_a ? a : b;
  const Column& other = to_a ? b : a;
  const auto number = [&](double value) { return constant(value, y.dtype()); };
  const auto root = [](const Column& square) { return compute(Op::sqrt, square); };
  const auto one_minus_square = [&] { return (number(1) - x) * (number(1) + x); };
  const auto through_absolute = [&] {
    return g.times(compute(Op::copysign, number(1), x)).only_where(differs(x, 0));
  };
  const auto through_erf = [&] {
    const Column bell = compute(Op::exp, compute(Op::negative, x * x));
    return g.times(bell * number(std::numbers::inv_sqrtpi)).scaled(2);
  };
  switch (y.node()->op) {
    case Op::select: return g.only_where(input == 1 ? a : opposite(a));
    case Op::convert: return g.with(cast(g.value, x.dtype()));
    case Op::negative: return g.scaled(-1);
    case Op::absolute: return through_absolute();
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
    case Op::erf: return through_erf();
    case Op::erfc: return through_erf().scaled(-1);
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
      return to_a ? through_absolute().times(compute(Op::copysign, number(1), b)) : Adjoint();
    case Op::floor_divide:
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::rint: return {};
    case Op::load:
    case Op::fill:
    case Op::splat:
    case Op::gather:
    case Op::position:
    case Op::guide:
    case Op::store:
    case Op::stage:
    case Op::scatter:
    case Op::check:
    case Op::search:
    case Op::rank:
    case Op::quotient:
    case Op::wrap:
    case Op::equal:
    case Op::not_equal:
    case Op::less:
    case Op::less_equal:
    case Op::greater:
    case Op::greater_equal:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::shift_left:
    case Op::shift_right:
    case Op::popcount:
    case Op::gcd:
    case Op::choose: break;
  }
  throw std::logic_error("a gradient has reached an instruction that gives no real");
}

}  // namespace serrate::detail

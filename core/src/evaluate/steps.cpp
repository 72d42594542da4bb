#include "evaluate/steps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace serrate::detail {
namespace {

using abi::Lane;
using abi::Op;

/// The instruction that gives the same result with `a` and `b` exchanged, if there is one.
std::optional<Op> mirrored(Op op) {
  switch (op) {
    case Op::add:
    case Op::multiply:
    case Op::equal:
    case Op::not_equal:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return op;
    case Op::less: return Op::greater;
    case Op::less_equal: return Op::greater_equal;
    default: return std::nullopt;
  }
}

abi::Reciprocal reciprocal_of(std::uint32_t divisor) {
  const std::uint32_t shift = 31 + std::bit_width(divisor - 1);
  return {static_cast<std::uint32_t>(((std::uint64_t{1} << shift) + divisor - 1) / divisor), shift};
}

/// The bits of 1 / `divisor`, if multiplying by that gives exactly what dividing does.
template <class Real, class Bits>
std::optional<Index> exact_inverse(Index divisor_bits) {
  const auto divisor = std::bit_cast<Real>(static_cast<Bits>(divisor_bits));
  int exponent = 0;
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || !std::isnormal(1 / divisor)) return {};
  return std::bit_cast<Bits>(1 / divisor);
}

}  // namespace

DType widest_in(Lane lane) {
  switch (lane) {
    case Lane::f32: return DType::float32;
    case Lane::f64: return DType::float64;
    case Lane::i32: return DType::int32;
    case Lane::u64: return DType::uint64;
    case Lane::i64: break;
  }
  return DType::int64;
}

int Steps::append(const Step& step) {
  if (!step.is_constant) ++instructions_;
  steps_.push_back(step);
  return static_cast<int>(steps_.size()) - 1;
}

int Steps::in_slot(int step) {
  if (!is_constant(step)) return step;
  const Lane lane = *steps_[step].gives;
  return append(
      {.op = Op::fill, .lane = moved_as(lane), .gives = lane, .operand = steps_[step].operand});
}

void Steps::divide_by_multiplying(Step& step) {
  const Index bits = steps_[step.b].operand->value;
  if (step.op == Op::floor_divide && step.lane == Lane::i32 &&
      static_cast<std::int32_t>(bits) > 0) {
    step.op = Op::quotient;
    step.b = Step::none;
    step.operand = {nullptr, std::bit_cast<Index>(reciprocal_of(static_cast<std::uint32_t>(bits)))};
  } else if (step.op == Op::divide) {
    const std::optional<Index> inverse = step.lane == Lane::f32
                                             ? exact_inverse<float, std::uint32_t>(bits)
                                             : exact_inverse<double, Index>(bits);
    if (!inverse) return;
    step.op = Op::multiply;
    step.b = constant(*inverse, step.lane);
  }
}

int Steps::emit(Step step) {
  if (const std::optional<Op> mirror = mirrored(step.op); mirror && is_constant(step.a)) {
    step.op = *mirror;
    std::swap(step.a, step.b);
  }
  if (is_constant(step.b) && steps_[step.b].operand->address == nullptr)
    divide_by_multiplying(step);
  step.a = in_slot(step.a);
  step.c = in_slot(step.c);
  if (!abi::takes_constant(step.op)) step.b = in_slot(step.b);
  const auto after_inputs = steps_.begin() + (std::max({step.a, step.b, step.c}) + 1);
  const auto same = std::find(after_inputs, steps_.end(), step);
  return same != steps_.end() ? static_cast<int>(same - steps_.begin()) : append(step);
}

int Steps::constant(Index bits, Lane lane) {
  const auto low_half = static_cast<std::int32_t>(bits);
  return emit({.gives = lane,
               .operand = abi::Operand{nullptr, bits},
               .is_constant = true,
               .low = low_half,
               .high = low_half});
}

int Steps::integer(Index value) { return constant(value, fits_i32(value) ? Lane::i32 : Lane::i64); }

int Steps::in_lane(int step, Lane lane) {
  const Lane held = *steps_[step].gives;
  if (held == lane) return step;
  const auto is_signed = [](Lane which) { return which == Lane::i32 || which == Lane::i64; };
  if (is_constant(step) && is_signed(held) && is_signed(lane))
    return constant(steps_[step].low, lane);
  return emit(
      {.op = Op::convert, .lane = held, .gives = lane, .storage = widest_in(lane), .a = step});
}

}  // namespace serrate::detail

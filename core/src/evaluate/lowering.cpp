#include "evaluate/lowering.hpp"

#include <algorithm>

namespace serrate::detail {
namespace {

using abi::Lane;
using abi::lane_of;
using abi::Op;
using Kind = Node::Kind;

DType widest_in(Lane lane) {
  switch (lane) {
    case Lane::f32: return DType::float32;
    case Lane::f64: return DType::float64;
    case Lane::i32: return DType::int32;
    case Lane::u64: return DType::uint64;
    default: return DType::int64;
  }
}

/// Whether a dtype is narrower than its lane, so that a result may leave its range.
bool is_narrow(DType dtype) { return is_integer(dtype) && dtype != widest_in(lane_of(dtype)); }

Lane moved_as(Lane lane) { return abi::is_wide(lane) ? Lane::i64 : Lane::i32; }

bool commutes(Op op) {
  return op == Op::add || op == Op::multiply || op == Op::equal || op == Op::not_equal ||
         op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
}

bool may_overflow(Op op) {
  switch (op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::negative:
    case Op::absolute:
    case Op::floor_divide:
    case Op::power:
    case Op::shift_left: return true;
    default: return false;
  }
}

}  // namespace

bool Lowering::add(const Root& root) {
  const Position own{Position::own, 0};
  Step sink{.op = root.sink, .storage = root.value->dtype};
  if (root.sink != Op::stage) sink.operand = root.operand;
  if (root.positions) sink.b = lower_exact(root.positions, own);
  sink.a = lower_exact(root.value, own);
  emit(sink);
  return !is_too_long();
}

int Lowering::in_slot(int step) {
  if (step == Step::none || !steps_[step].is_constant) return step;
  const Lane lane = *steps_[step].gives;
  return emit({.op = Op::fill, .lane = moved_as(lane), .gives = lane, .operand = steps_[step].operand});
}

int Lowering::emit(Step step) {
  if (step.a != Step::none && steps_[step.a].is_constant && commutes(step.op)) std::swap(step.a, step.b);
  step.a = in_slot(step.a);
  step.c = in_slot(step.c);
  if (!abi::takes_constant(step.op)) step.b = in_slot(step.b);
  if (!step.is_constant) ++instructions_;
  steps_.push_back(step);
  return static_cast<int>(steps_.size()) - 1;
}

int Lowering::constant(Index bits, Lane lane) {
  return emit({.gives = lane, .operand = abi::Operand{nullptr, bits}, .is_constant = true});
}

int Lowering::in_lane(int step, Lane lane) {
  const Lane held = *steps_[step].gives;
  if (held == lane) return step;
  const auto [known, is_new] = converted_.try_emplace({step, lane}, 0);
  if (is_new) {
    known->second = emit(
        {.op = Op::convert, .lane = held, .gives = lane, .storage = widest_in(lane), .a = step});
  }
  return known->second;
}

int Lowering::lower_exact(const NodePtr& node, Position at) {
  return in_lane(lower(node, at), lane_of(node->dtype));
}

int Lowering::lower(const NodePtr& node, Position at) {
  if (is_too_long()) return 0;
  if (node->uniform || node->kind == Kind::constant) at = {Position::fixed, 0};
  const std::tuple key{node.get(), at.base, at.offset};
  if (const auto known = lowered_.find(key); known != lowered_.end()) return known->second;

  const int before = instructions_;
  const bool is_loaded = node->buffer && node->kind != Kind::constant && node->kind != Kind::iota;
  const int step = is_loaded ? load(node->buffer, at) : lower_expression(*node, at);
  if (!node->inputs.empty() && !is_too_long()) inlined_.push_back({node, instructions_ - before});
  return lowered_[key] = step;
}

int Lowering::load(const Buffer& buffer, Position at) {
  const bool inside = at.offset >= 0 && at.offset < buffer.size;
  const abi::Operand rest{buffer.at(inside ? at.offset : 0), inside ? buffer.size - at.offset : 0};
  const Op op = at.base == Position::own     ? Op::load
                : at.base == Position::fixed ? Op::splat
                                             : Op::gather;
  return emit({.op = op,
               .lane = op == Op::gather ? *steps_[at.base].gives : Lane::i64,
               .gives = lane_of(buffer.dtype),
               .storage = buffer.dtype,
               .a = std::max(at.base, Step::none),
               .operand = rest});
}

int Lowering::position(Position at) {
  if (at.base == Position::fixed) return constant(at.offset, Lane::i64);
  if (at.base == Position::own) {
    return emit(
        {.op = Op::position, .gives = Lane::i64, .operand = abi::Operand{nullptr, at.offset}});
  }
  if (at.offset == 0) return at.base;
  const int base = in_lane(at.base, Lane::i64);
  return emit({.op = Op::add, .gives = Lane::i64, .a = base, .b = constant(at.offset, Lane::i64)});
}

int Lowering::lower_expression(const Node& node, Position at) {
  const Position shifted{at.base, compute_size(Op::add, at.offset, node.start.resolved())};
  switch (node.kind) {
    case Kind::constant: return constant(node.bits, lane_of(node.dtype));
    case Kind::size: return constant(node.value, Lane::i64);
    case Kind::iota: return position(shifted);
    case Kind::shift: return lower(node.inputs[0], shifted);
    case Kind::fill: return lower(node.inputs[0], at);
    case Kind::gather: {
      const int index = lower(node.inputs[1], at);
      const Step& step = steps_[index];
      return lower(node.inputs[0], step.is_constant ? Position{Position::fixed, step.operand->value}
                                                    : Position{index, 0});
    }
    case Kind::search: {
      const Buffer& sorted = node.inputs[0]->buffer;
      return emit({.op = Op::search,
                   .gives = Lane::i64,
                   .a = lower(node.inputs[1], at),
                   .operand = abi::Operand{sorted.data(), sorted.size}});
    }
    default: return lower_compute(node, at);
  }
}

int Lowering::lower_compute(const Node& node, Position at) {
  const std::vector<NodePtr>& inputs = node.inputs;
  const Lane lane = lane_of(inputs.back()->dtype);
  const Lane result = lane_of(node.dtype);
  const auto wrapped = [&](int step) {
    return emit({.op = Op::wrap, .gives = result, .storage = node.dtype, .a = step});
  };
  if (node.op == Op::wrap) return wrapped(lower_exact(inputs[0], at));
  if (node.op == Op::convert) {
    const int source = lower(inputs[0], at);
    if (node.dtype == DType::int64 && steps_[source].gives == Lane::i32 &&
        !steps_[source].is_constant)
      return source;
    const int step = in_lane(source, result);
    return is_narrow(node.dtype) && inputs[0]->dtype != DType::boolean ? wrapped(step) : step;
  }

  Step step{.op = node.op, .lane = lane, .gives = result};
  if (node.op == Op::select) {
    step.lane = moved_as(lane);
    step.c = lower_exact(inputs[2], at);
    step.b = lower_exact(inputs[1], at);
  } else if (inputs.size() == 2) {
    // The costlier input goes first, which needs fewer slots.
    if (inputs[0]->cost > inputs[1]->cost) lower_exact(inputs[0], at);
    step.b = lower_exact(inputs[1], at);
  }
  step.a = lower_exact(inputs[0], at);
  const int computed = emit(step);
  return is_narrow(node.dtype) && may_overflow(node.op) ? wrapped(computed) : computed;
}

}  // namespace serrate::detail

#include "evaluate/lowering.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace serrate::detail {
namespace {

using abi::Lane;
using abi::lane_of;
using abi::Op;
using Kind = Node::Kind;

/// Whether a dtype is narrower than its lane, so that a result may leave its range.
bool needs_wrapping(DType dtype) { return is_integer(dtype) && dtype != widest_in(lane_of(dtype)); }

/// Whether the low half of the result follows from those of the inputs.
bool is_modular(Op op) { return op == Op::add || op == Op::subtract || op == Op::multiply; }

bool may_overflow(Op op) {
  return is_modular(op) || op == Op::negative || op == Op::absolute || op == Op::floor_divide ||
         op == Op::power || op == Op::shift_left || op == Op::gcd;
}

/// Bounds on an instruction's true result, given two inputs in the `i32` lane.
std::pair<Index, Index> bounds_of(Op op, const Step& a, const Step& b) {
  switch (op) {
    case Op::add: return {a.low + b.low, a.high + b.high};
    case Op::subtract: return {a.low - b.high, a.high - b.low};
    case Op::multiply:
      return std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    case Op::minimum: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::maximum: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::floor_divide:
      if (b.low <= 0) break;
      return {std::min<Index>(a.low, 0), std::max<Index>(a.high, 0) / b.low};
    default:
      if (abi::is_comparison(op)) return {0, 1};
  }
  return {INT64_MIN, INT64_MAX};
}

Op op_of(abi::Fold fold) {
  switch (fold) {
    case abi::Fold::sum: return Op::add;
    case abi::Fold::product: return Op::multiply;
    case abi::Fold::min:
    case abi::Fold::argmin: return Op::minimum;
    case abi::Fold::max:
    case abi::Fold::argmax: break;
  }
  return Op::maximum;
}

}  // namespace

bool Lowering::add(const Root& root) {
  const Position own{Position::own, 0};
  items_ = placement_->most_items(*root.value);
  Step sink{.op = root.sink, .storage = root.value->dtype};
  if (root.sink != Op::stage) sink.operand = root.operand;
  if (root.positions) sink.b = lower_exact(root.positions, own);
  sink.a = lower(root.value, own);
  if (sink.storage == DType::int64 && is_narrow(sink.a)) sink.storage = abi::int64_in_i32;
  steps_.emit(sink);
  return !is_too_long() && !strays_from_guide_;
}

bool Lowering::keep(const NodePtr& node, bool is_position,
                    const std::function<abi::Operand(Placement::Held)>& place) {
  items_ = placement_->most_items(*node);
  const int value = lower(node, {Position::own, 0}, is_position ? Need::low_half : Need::whole);
  Placement::Held held{node->dtype};
  if (node->dtype == DType::int64 && is_narrow(value))
    held = {DType::int32, steps_[value].low, steps_[value].high};
  steps_.emit({.op = Op::store, .storage = held.dtype, .a = value, .operand = place(held)});
  return !is_too_long();
}

NodePtr Lowering::best_part(const std::function<bool(const NodePtr&)>& may_be_cut) const {
  // A long chain is cut as late as it can be, and an expression that is too wide in the middle.
  const int ideal = is_too_long() ? instructions() : instructions() / 2;
  NodePtr part;
  int best = INT32_MAX;
  for (const auto& [node, taken] : inlined_) {
    if (taken > 0 && std::abs(taken - ideal) < best && may_be_cut(node)) {
      best = std::abs(taken - ideal);
      part = node;
    }
  }
  return part;
}

int Lowering::lower_exact(const NodePtr& node, Position at) {
  return steps_.in_lane(lower(node, at), lane_of(node->dtype));
}

int Lowering::lower_index(const NodePtr& node, Position at, Index items) {
  return lower(node, at, fits_i32(items) ? Need::low_half : Need::whole);
}

int Lowering::lower(const NodePtr& node, Position at, Need need) {
  if (is_too_long()) return steps_.constant(0, lane_of(node->dtype));
  if (node->uniform || node->kind == Kind::constant) at = {Position::fixed, 0};
  if (node->dtype != DType::int64) need = Need::whole;
  const auto as_needed = [&](int step) {
    return need == Need::low_half ? steps_.in_lane(step, Lane::i32) : step;
  };
  for (const Need enough : {need, Need::whole}) {
    const auto known = lowered_.find({node.get(), at, enough});
    if (known != lowered_.end()) return as_needed(known->second);
  }

  if (node.get() == guide_) return lowered_[{guide_, at, need}] = lower_guide(at);
  const int before = instructions();
  const std::optional<Placement::Held> held = placement_->held(*node);
  const int step =
      as_needed(held ? load(*node, *held, at, need) : lower_expression(*node, at, need));
  if (!held && !node->inputs.empty() && !is_too_long())
    inlined_.push_back({node, instructions() - before});
  return lowered_[{node.get(), at, need}] = step;
}

int Lowering::load(const Node& node, Placement::Held held, Position at, Need need) {
  const Op op = at.base == Position::own     ? Op::load
                : at.base == Position::fixed ? Op::splat
                                             : Op::gather;
  const bool is_halved = need == Need::low_half && held.dtype == node.dtype;
  return steps_.emit({.op = op,
                      .lane = op == Op::gather ? *steps_[at.base].gives : Lane::i64,
                      .gives = is_halved ? Lane::i32 : lane_of(held.dtype),
                      .storage = is_halved ? abi::int64_in_i32 : held.dtype,
                      .a = std::max(at.base, Step::none),
                      .operand = placement_->from(node, at.offset),
                      .low = held.low,
                      .high = held.high});
}

int Lowering::lower_guide(Position at) {
  strays_from_guide_ = strays_from_guide_ || at != Position{Position::own, 0};
  return steps_.emit({.op = Op::guide, .lane = Lane::i32, .gives = Lane::i32, .low = 0});
}

int Lowering::position(Position at, Need need) {
  if (at.base == Position::fixed) return steps_.integer(at.offset);
  if (at.base != Position::own) {
    return at.offset == 0 ? at.base
                          : on_integers(Op::add, at.base, steps_.integer(at.offset), need);
  }
  Step step{.op = Op::position, .operand = abi::Operand{nullptr, at.offset}};
  const bool fits = fits_i32(at.offset) && fits_i32(items_) && fits_i32(at.offset + items_);
  if (fits) std::tie(step.low, step.high) = std::pair(at.offset, at.offset + items_);
  step.gives = step.lane = fits || need == Need::low_half ? Lane::i32 : Lane::i64;
  return steps_.emit(step);
}

int Lowering::lower_parameter(const Node& node, abi::Operand operand) {
  const Lane lane = lane_of(node.dtype);
  // An integer constant's value decides the lanes of its readers, so this one is put in a slot.
  return is_floating(node.dtype)
             ? steps_.emit({.gives = lane, .operand = operand, .is_constant = true})
             : steps_.emit({.op = Op::fill, .lane = lane, .gives = lane, .operand = operand});
}

int Lowering::lower_expression(const Node& node, Position at, Need need) {
  if (const auto operand = placement_->parameter(node)) return lower_parameter(node, *operand);
  const Position shifted{at.base, compute_size(Op::add, at.offset, node.start.resolved())};
  switch (node.kind) {
    case Kind::constant:
      return node.dtype == DType::int64 ? steps_.integer(node.bits)
                                        : steps_.constant(node.bits, lane_of(node.dtype));
    case Kind::size: return steps_.integer(node.value);
    case Kind::iota: return position(shifted, need);
    case Kind::shift: return lower(node.inputs[0], shifted, need);
    case Kind::fill: return lower(node.inputs[0], at, need);
    case Kind::gather: {
      const int index = lower_index(node.inputs[1], at, placement_->most_items(*node.inputs[0]));
      const Step& step = steps_[index];
      const Position gathered =
          step.is_constant ? Position{Position::fixed, step.operand->value} : Position{index, 0};
      return lower(node.inputs[0], gathered, need);
    }
    case Kind::search:
      return steps_.emit({.op = Op::search,
                          .gives = Lane::i64,
                          .a = lower(node.inputs[1], at),
                          .operand = placement_->from(*node.inputs[0], 0)});
    case Kind::rank: return lower_rank(node, at);
    case Kind::short_fold: return lower_short_fold(node, at, need);
    case Kind::compute: return lower_compute(node, at, need);
    case Kind::stored:
    case Kind::primitive: break;
  }
  throw std::logic_error("a program reads a primitive that has not been evaluated");
}

int Lowering::lower_short_fold(const Node& node, Position at, Need need) {
  const NodePtr& values = node.inputs[0];
  const Index width = node.inputs[1]->bits;
  Position item{Position::fixed, at.offset * width};
  if (at.base != Position::fixed) {
    const Need enough = fits_i32(placement_->most_items(*values)) ? Need::low_half : Need::whole;
    item = {on_integers(Op::multiply, position(at, enough), steps_.integer(width), enough), 0};
  }
  const Op op = op_of(static_cast<abi::Fold>(node.bits));
  const Lane lane = lane_of(node.dtype);
  const Need theirs = is_modular(op) ? need : Need::whole;
  int folded = lower(values, item, theirs);
  for (Index k = 1; k < width; ++k) {
    ++item.offset;
    const int next = lower(values, item, theirs);
    folded = node.dtype == DType::int64
                 ? on_integers(op, folded, next, need)
                 : steps_.emit({.op = op, .lane = lane, .gives = lane, .a = folded, .b = next});
  }
  return folded;
}

int Lowering::on_integers(Op op, int a, int b, Need need) {
  Step step{.op = op};
  if (is_narrow(a) && is_narrow(b)) {
    if (const auto [low, high] = bounds_of(op, steps_[a], steps_[b]);
        fits_i32(low) && fits_i32(high)) {
      step.lane = Lane::i32;
      step.low = low;
      step.high = high;
    }
  }
  if (need == Need::low_half && is_modular(op)) step.lane = Lane::i32;
  step.gives = abi::is_comparison(op) ? Lane::i32 : step.lane;
  step.b = steps_.in_lane(b, step.lane);
  step.a = steps_.in_lane(a, step.lane);
  return steps_.emit(step);
}

int Lowering::lower_conversion(const Node& node, Position at) {
  const NodePtr& input = node.inputs[0];
  const Lane lane = lane_of(node.dtype);
  const auto wrapped = [&](int step) {
    return steps_.emit({.op = Op::wrap, .gives = lane, .storage = node.dtype, .a = step});
  };
  if (node.op == Op::wrap) return wrapped(lower_exact(input, at));
  const int source = lower(input, at, lane == Lane::i32 ? Need::low_half : Need::whole);
  if (node.dtype == DType::int64 && is_narrow(source) && !steps_[source].is_constant) return source;
  const int step = steps_.in_lane(source, lane);
  return needs_wrapping(node.dtype) && input->dtype != DType::boolean ? wrapped(step) : step;
}

int Lowering::lower_rank(const Node& node, Position at) {
  const auto [words, totals] = placement_->selection(*node.inputs[0]);
  const Index bits = placement_->most_items(*node.inputs[0]);
  const Lane lane = fits_i32(bits) ? Lane::i32 : Lane::i64;
  return steps_.emit({.op = Op::rank,
                      .lane = lane,
                      .gives = lane,
                      .a = steps_.in_lane(lower_index(node.inputs[1], at, bits), lane),
                      .operand = words,
                      .second_operand = totals,
                      .low = 0,
                      .high = bits});
}

int Lowering::lower_selection(const Node& node, Position at, Need need) {
  const int if_false = lower(node.inputs[2], at, need);
  const int if_true = lower(node.inputs[1], at, need);
  const int condition = lower(node.inputs[0], at);
  const Lane lane = is_narrow(if_true) && is_narrow(if_false) ? Lane::i32 : lane_of(node.dtype);
  return steps_.emit({.op = Op::select,
                      .lane = moved_as(lane),
                      .gives = lane,
                      .a = condition,
                      .b = steps_.in_lane(if_true, lane),
                      .c = steps_.in_lane(if_false, lane),
                      .low = std::min(steps_[if_true].low, steps_[if_false].low),
                      .high = std::max(steps_[if_true].high, steps_[if_false].high)});
}

int Lowering::lower_compute(const Node& node, Position at, Need need) {
  if (node.op == Op::wrap || node.op == Op::convert) return lower_conversion(node, at);
  if (node.op == Op::select) return lower_selection(node, at, need);

  const NodeInputs& inputs = node.inputs;
  Step step{.op = node.op, .lane = lane_of(inputs[0]->dtype), .gives = lane_of(node.dtype)};
  if (inputs.size() == 1) {
    step.a = lower_exact(inputs[0], at);
  } else {
    const Need theirs = is_modular(node.op) ? need : Need::whole;
    // The costlier input goes first, which needs fewer slots.
    if (inputs[0]->cost > inputs[1]->cost) lower(inputs[0], at, theirs);
    step.b = lower(inputs[1], at, theirs);
    step.a = lower(inputs[0], at, theirs);
    if (inputs[0]->dtype == DType::int64) return on_integers(node.op, step.a, step.b, need);
  }
  const int computed = steps_.emit(step);
  if (!needs_wrapping(node.dtype) || !may_overflow(node.op)) return computed;
  return steps_.emit({.op = Op::wrap, .gives = step.gives, .storage = node.dtype, .a = computed});
}

}  // namespace serrate::detail

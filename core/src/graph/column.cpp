#include "graph/column.hpp"

#include <bit>
#include <cassert>

namespace serrate::detail {
namespace {

using abi::Op;
using Kind = Node::Kind;

/// The spec of a node that has its inputs' size.
NodeSpec shaped_like(std::initializer_list<const Column*> inputs, NodeSpec spec) {
  spec.uniform = true;
  spec.size = 1;
  for (const Column* input : inputs) {
    if (input->is_uniform() || (!spec.uniform && !input->size().is_known())) continue;
    spec.uniform = false;
    spec.size = input->size();
  }
  return spec;
}

/// `result`, with the size that an instruction on `a` and `b` would have.
Column sized_like(const Column& result, const Column& a, const Column& b) {
  return a.is_uniform() && b.is_uniform() ? result : fill(result, (a.is_uniform() ? b : a).size());
}

Column like_constant(const Column& model, Index value, DType dtype) {
  return sized_like(constant(value, dtype), model, model);
}

/// Removes the arithmetic that regular lists and absent masks would leave in index expressions.
Column simplify(Op op, const Column& a, const Column& b) {
  const DType dtype = a.dtype();
  if (dtype != DType::int64 && dtype != DType::boolean) return {};
  const std::optional<Index> left = a.constant();
  const std::optional<Index> right = b.constant();
  const auto give = [&](const Column& result) { return sized_like(result, a, b); };
  if (left && right && std::abs(*left / 2) < INT32_MAX / 2 &&
      std::abs(*right / 2) < INT32_MAX / 2) {
    switch (op) {
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::minimum:
      case Op::maximum: return give(constant(compute_size(op, *left, *right), dtype));
      case Op::less:
      case Op::not_equal: return give(truth(compute_size(op, *left, *right) != 0));
      case Op::less_equal: return give(truth(*left <= *right));
      case Op::bit_xor: return give(constant(*left ^ *right, dtype));
      default: break;
    }
  }
  const bool flags = dtype == DType::boolean;
  const bool sums = op == Op::add || op == Op::bit_or;
  const bool scales = op == Op::multiply || (op == Op::bit_and && flags);
  if (right == 0 && (sums || op == Op::subtract)) return give(a);
  if (left == 0 && sums) return give(b);
  if (right == 1 && (scales || op == Op::floor_divide)) return give(a);
  if (left == 1 && scales) return give(b);
  if (scales && (left == 0 || right == 0)) return give(constant(0, dtype));
  if (a.is(b) && (op == Op::bit_and || op == Op::bit_or)) return a;
  if (a.is(b) && op == Op::subtract) return give(constant(0, dtype));
  if (a.is(b) && op == Op::not_equal) return give(truth(false));
  return {};
}

}  // namespace

Column::Column(const Size& size)
    : node_(size.is_known() ? detail::constant(size.resolved(), DType::int64).node()
                            : size.node()) {}

std::optional<Index> Column::constant() const {
  if (node_->kind != Kind::constant || is_floating(dtype())) return std::nullopt;
  return node_->bits;
}

std::optional<Size> Column::counts_from() const {
  if (node_->kind == Kind::iota) return node_->start;
  if (size().is(1) && constant() >= 0) return Size(node_->bits);
  return std::nullopt;
}

Column stored(Buffer buffer) {
  const NodePtr node =
      make_unique_node({.kind = Kind::stored, .dtype = buffer.dtype, .size = buffer.size}, {});
  node->buffer = std::move(buffer);
  return Column(node);
}

Column constant(Scalar value, DType dtype) {
  const Index bits = with_type(dtype, [&]<class T>(T) -> Index {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<std::uint32_t>(value.as<float>());
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<Index>(value.as<double>());
    } else {
      return static_cast<Index>(value.as<T>());  // NOLINT(bugprone-signed-char-misuse)
    }
  });
  return Column(make_node(
      {.kind = Kind::constant, .dtype = dtype, .uniform = true, .size = 1, .bits = bits}, {}));
}

Column iota(const Size& size, const Size& start, Node::Mark mark) {
  if (size.is(1)) return fill(Column(start), 1);
  return Column(make_node({.kind = Kind::iota, .mark = mark, .size = size, .start = start}, {}));
}

Column fill(const Column& value, const Size& size) {
  if (!value.is_uniform()) return value;
  const Node& node = *value.node();
  if (node.kind == Kind::constant) {
    return Column(make_node(
        {.kind = Kind::constant, .dtype = node.dtype, .size = size, .bits = node.bits}, {}));
  }
  return Column(make_node({.kind = Kind::fill, .dtype = node.dtype, .size = size}, {value.node()}));
}

Column element(const Column& source, const Size& position) {
  const Node& node = *source.node();
  if (node.uniform) return source;
  if (node.kind == Kind::iota) return node.start + position;
  if (node.kind == Kind::constant) {
    return Column(make_node({.kind = Kind::constant,
                             .dtype = node.dtype,
                             .uniform = true,
                             .size = 1,
                             .bits = node.bits},
                            {}));
  }
  return Column(make_node(
      {.kind = Kind::shift, .dtype = node.dtype, .uniform = true, .size = 1, .start = position},
      {source.node()}));
}

Column slice(const Column& source, const Size& start, const Size& size) {
  const Node& node = *source.node();
  if (start.is(0) && size.is(node.size)) return fill(source, size);
  if (node.kind == Kind::iota) return iota(size, node.start + start);
  if (node.kind == Kind::constant || node.kind == Kind::fill) return fill(element(source, 0), size);
  return Column(make_node({.kind = Kind::shift, .dtype = node.dtype, .size = size, .start = start},
                          {source.node()}));
}

Column gather(const Column& source, const Column& index, Node::Mark mark) {
  assert(index.dtype() == DType::int64);
  const Kind kind = source.node()->kind;
  if (const std::optional<Size> start = index.counts_from(); start && !index.is_uniform()) {
    return slice(source, *start, index.size());
  }
  if (source.size().is(1) || kind == Kind::constant || kind == Kind::fill) {
    return sized_like(element(source, 0), index, index);
  }
  if (index.constant() >= 0) return sized_like(element(source, *index.constant()), index, index);
  if (kind == Kind::iota) return index + source.node()->start;
  return Column(make_node(
      shaped_like({&index}, {.kind = Kind::gather, .dtype = source.dtype(), .mark = mark}),
      {source.node(), index.node()}));
}

Size size_from(const Column& value) {
  if (const std::optional<Index> known = value.constant()) return *known;
  if (value.node()->kind == Kind::size) return Size(value.node());
  return Size(
      make_node({.kind = Kind::size, .primitive = Primitive::read, .uniform = true, .size = 1},
                {cast(value, DType::int64).node()}));
}

Column cast(const Column& column, DType dtype) {
  if (column.dtype() == dtype) return column;
  if (const std::optional<Index> known = column.constant();
      known && column.dtype() != DType::uint64) {
    return like_constant(column, *known, dtype);
  }
  if (dtype == DType::boolean) return differs(column, constant(0, column.dtype()));
  return Column(
      make_node(shaped_like({&column}, {.kind = Kind::compute, .op = Op::convert, .dtype = dtype}),
                {column.node()}));
}

Column reinterpret(const Column& column, DType dtype) {
  if (column.dtype() == dtype) return column;
  assert(abi::is_wide(abi::lane_of(dtype)) == abi::is_wide(abi::lane_of(column.dtype())));
  return Column(
      make_node(shaped_like({&column}, {.kind = Kind::compute, .op = Op::wrap, .dtype = dtype}),
                {column.node()}));
}

Column compute(Op op, const Column& a) {
  return Column(make_node(shaped_like({&a}, {.kind = Kind::compute, .op = op, .dtype = a.dtype()}),
                          {a.node()}));
}

Column compute(Op op, const Column& a, const Column& b, Node::Mark mark) {
  if (a.dtype() != b.dtype()) {
    assert(a.constant() || b.constant());
    return b.constant() ? compute(op, a, cast(b, a.dtype())) : compute(op, cast(a, b.dtype()), b);
  }
  if (Column simpler = simplify(op, a, b)) return simpler;
  const DType dtype = abi::is_comparison(op) ? DType::boolean : a.dtype();
  return Column(make_node(
      shaped_like({&a, &b}, {.kind = Kind::compute, .op = op, .dtype = dtype, .mark = mark}),
      {a.node(), b.node()}));
}

Column where(const Column& condition, const Column& if_true, const Column& if_false) {
  if (if_true.dtype() != if_false.dtype()) {
    assert(if_true.constant() || if_false.constant());
    const DType dtype = (if_false.constant() ? if_true : if_false).dtype();
    return where(condition, cast(if_true, dtype), cast(if_false, dtype));
  }
  const NodeSpec spec =
      shaped_like({&condition, &if_true, &if_false},
                  {.kind = Kind::compute, .op = Op::select, .dtype = if_true.dtype()});
  if (condition.constant() || if_true.is(if_false)) {
    const Column& chosen = condition.constant() == 0 ? if_false : if_true;
    return spec.uniform ? chosen : fill(chosen, spec.size);
  }
  return Column(make_node(spec, {condition.node(), if_true.node(), if_false.node()}));
}

Column count_at_most(const Column& sorted, const Column& values) {
  return Column(
      make_node(shaped_like({&values}, {.kind = Kind::search}), {sorted.node(), values.node()}));
}

}  // namespace serrate::detail

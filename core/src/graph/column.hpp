// Flat lazy columns and the expressions over them that fuse. Building one computes nothing.
#pragma once

#include <optional>

#include "graph/node.hpp"
#include "serrate/scalar.hpp"

namespace serrate::detail {

class Column {
 public:
  /// No column at all.
  Column() = default;
  explicit Column(NodePtr node) : node_(std::move(node)) {}
  /// A uniform int64. A constant takes the dtype of the column that it is combined with.
  Column(const Size& size);
  Column(Index value) : Column(Size(value)) {}

  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] const NodePtr& node() const { return node_; }
  [[nodiscard]] DType dtype() const { return node_->dtype; }
  [[nodiscard]] const Size& size() const { return node_->size; }
  [[nodiscard]] bool is_uniform() const { return node_->uniform; }

  [[nodiscard]] bool is(const Column& other) const { return node_ == other.node_; }
  /// The value of a column that is one integer or boolean everywhere.
  [[nodiscard]] std::optional<Index> constant() const;
  /// The first value of a column that counts up by one.
  [[nodiscard]] std::optional<Size> counts_from() const;

 private:
  NodePtr node_;
};

Column stored(Buffer buffer);
/// A uniform value, converted to `dtype`.
Column constant(Scalar value, DType dtype);
inline Column truth(bool value) { return constant(value, DType::boolean); }
/// `start`, `start + 1`... where `start` is not negative.
Column iota(const Size& size, const Size& start = 0, Node::Mark mark = Node::Mark::none);
/// A uniform value at every position; any other column is left as it is.
Column fill(const Column& value, const Size& size);

/// `source[index]`. An index outside `source` is harmless, and gives a value without meaning.
Column gather(const Column& source, const Column& index, Node::Mark mark = Node::Mark::none);
/// `size` consecutive items from `start`, with the same guard.
Column slice(const Column& source, const Size& start, const Size& size);
/// `source[position]` as a uniform value.
Column element(const Column& source, const Size& position);
/// The size that a uniform integer gives. Resolving it makes the worker wait for the device.
Size size_from(const Column& value);

Column cast(const Column& column, DType dtype);
/// The same bits as another dtype of that width, 64 bits or 32.
Column reinterpret(const Column& column, DType dtype);

/// The float32 that the uint16 `bits` of a float16 stand for.
Column from_half(const Column& bits);
/// The uint16 bits of the float16 that is nearest to each number, with ties to even.
Column to_half(const Column& numbers);

/// An instruction on columns of one dtype, which a comparison's result replaces with `boolean`.
Column compute(abi::Op op, const Column& a);
Column compute(abi::Op op, const Column& a, const Column& b, Node::Mark mark = Node::Mark::none);
Column where(const Column& condition, const Column& if_true, const Column& if_false);
/// How many of the ascending float64 `sorted` are at most each float64 value.
Column count_at_most(const Column& sorted, const Column& values);

inline Column operator+(const Column& a, const Column& b) { return compute(abi::Op::add, a, b); }
inline Column operator-(const Column& a, const Column& b) {
  return compute(abi::Op::subtract, a, b);
}
inline Column operator*(const Column& a, const Column& b) {
  return compute(abi::Op::multiply, a, b);
}
inline Column operator/(const Column& a, const Column& b) { return compute(abi::Op::divide, a, b); }
inline Column operator&(const Column& a, const Column& b) {
  return compute(abi::Op::bit_and, a, b);
}
inline Column operator|(const Column& a, const Column& b) { return compute(abi::Op::bit_or, a, b); }
inline Column operator^(const Column& a, const Column& b) {
  return compute(abi::Op::bit_xor, a, b);
}
inline Column operator<(const Column& a, const Column& b) { return compute(abi::Op::less, a, b); }
inline Column operator<=(const Column& a, const Column& b) {
  return compute(abi::Op::less_equal, a, b);
}
inline Column operator>(const Column& a, const Column& b) { return b < a; }
inline Column operator>=(const Column& a, const Column& b) { return b <= a; }
inline Column equal(const Column& a, const Column& b) { return compute(abi::Op::equal, a, b); }
inline Column differs(const Column& a, const Column& b) {
  return compute(abi::Op::not_equal, a, b);
}
inline Column minimum(const Column& a, const Column& b) { return compute(abi::Op::minimum, a, b); }
inline Column maximum(const Column& a, const Column& b) { return compute(abi::Op::maximum, a, b); }
inline Column floor_divide(const Column& a, const Column& b) {
  return compute(abi::Op::floor_divide, a, b);
}
inline Column choose(const Column& n, const Column& k) { return compute(abi::Op::choose, n, k); }
/// `position + steps`, where the caller knows that the result stays in the position's own list
/// wherever the result matters. With a plain `+`, what reads there cannot run in blocks of rows.
inline Column step_within(const Column& position, const Column& steps) {
  return compute(abi::Op::add, position, steps, Node::Mark::within_list);
}
/// The opposite of a boolean column.
inline Column opposite(const Column& flags) { return flags ^ truth(true); }

/// `a & b` for masks, where no mask means true everywhere.
inline Column both(const Column& a, const Column& b) { return !a ? b : !b ? a : a & b; }

}  // namespace serrate::detail

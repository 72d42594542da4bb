#include "graph/size.hpp"

#include <algorithm>
#include <stdexcept>

#include "graph/column.hpp"
#include "serrate/abi/binomial.hpp"

namespace serrate::detail {
namespace {

using abi::Op;

Size combine(Op op, const Size& a, const Size& b) {
  if (a.is_known() && b.is_known()) return compute_size(op, a.resolved(), b.resolved());
  return Size(make_node({.kind = Node::Kind::size, .op = op, .uniform = true, .size = 1},
                        {Column(a).node(), Column(b).node()}));
}

}  // namespace

Index Size::measured_key() const { return node_->domain.key; }

bool Size::is_resolved() const {
  return is_known() || node_->resolved.load(std::memory_order_acquire);
}

Index Size::resolved() const { return is_known() ? value_ : node_->value; }

Index compute_size(Op op, Index a, Index b) {
  Index result = 0;
  switch (op) {
    case Op::add:
      return __builtin_add_overflow(a, b, &result) ? (a < 0 ? -INT64_MAX : INT64_MAX) : result;
    case Op::subtract: return compute_size(Op::add, a, -std::max(b, -INT64_MAX));
    case Op::multiply: return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
    case Op::floor_divide: return b <= 0 ? 0 : a / b - Index{a % b < 0};
    case Op::minimum: return std::min(a, b);
    case Op::maximum: return std::max(a, b);
    case Op::choose: return abi::choose(a, b);
    case Op::not_equal: return Index{a != b};
    case Op::less: return Index{a < b};
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::select: return a != 1 ? a : b;
    default: throw std::logic_error("sizes have no such arithmetic");
  }
}

Size operator+(const Size& a, const Size& b) {
  return a.is(0) ? b : b.is(0) ? a : combine(Op::add, a, b);
}

Size operator-(const Size& a, const Size& b) {
  return b.is(0) ? a : a.is(b) ? Size(0) : combine(Op::subtract, a, b);
}

Size operator*(const Size& a, const Size& b) {
  if (a.is(0) || b.is(0)) return 0;
  return a.is(1) ? b : b.is(1) ? a : combine(Op::multiply, a, b);
}

Size floor_divide(const Size& a, const Size& b) {
  return b.is(1) ? a : combine(Op::floor_divide, a, b);
}

Size minimum(const Size& a, const Size& b) { return a.is(b) ? a : combine(Op::minimum, a, b); }

Size maximum(const Size& a, const Size& b) { return a.is(b) ? a : combine(Op::maximum, a, b); }

Size choose(const Size& n, const Size& k) { return combine(Op::choose, n, k); }

Size differs(const Size& a, const Size& b) {
  return a.is(b) ? Size(0) : combine(Op::not_equal, a, b);
}

Size operator<(const Size& a, const Size& b) { return a.is(b) ? Size(0) : combine(Op::less, a, b); }

Size operator&(const Size& a, const Size& b) {
  return a.is(0) || b.is(0) ? Size(0) : combine(Op::bit_and, a, b);
}

Size operator|(const Size& a, const Size& b) {
  return a.is(0) ? b : b.is(0) ? a : combine(Op::bit_or, a, b);
}

}  // namespace serrate::detail

// A length that may depend on the data.
#pragma once

#include <memory>
#include <utility>

#include "serrate/abi/program.hpp"

namespace serrate::detail {

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// Either known when the operation is called, or a node that the worker resolves. An operation
/// never looks at what the worker has found, so what it does cannot depend on timing.
class Size {
 public:
  Size(Index value = 0) : value_(value) {}
  explicit Size(NodePtr node) : node_(std::move(node)) {}

  [[nodiscard]] bool is_known() const { return node_ == nullptr; }
  [[nodiscard]] bool is(Index value) const { return is_known() && value_ == value; }
  /// Whether two sizes are equal whatever the data.
  [[nodiscard]] bool is(const Size& other) const {
    return node_ == other.node_ && value_ == other.value_;
  }
  [[nodiscard]] Index known_or(Index otherwise) const { return is_known() ? value_ : otherwise; }
  [[nodiscard]] const NodePtr& node() const { return node_; }

  /// Names the domain that the size measures. A known size is its own key, and keys add and
  /// multiply as their sizes do, so a product or a concatenation has a key too.
  [[nodiscard]] Index key() const { return is_known() ? value_ : measured_key(); }

  /// For reads and for the worker.
  [[nodiscard]] bool is_resolved() const;
  [[nodiscard]] Index resolved() const;

 private:
  [[nodiscard]] Index measured_key() const;

  Index value_ = 0;
  NodePtr node_;
};

/// The arithmetic of sizes. Sums and products that overflow give the largest `Index`.
Index compute_size(abi::Op op, Index a, Index b);

Size operator+(const Size& a, const Size& b);
Size operator-(const Size& a, const Size& b);
Size operator*(const Size& a, const Size& b);
Size floor_divide(const Size& a, const Size& b);
Size minimum(const Size& a, const Size& b);
Size maximum(const Size& a, const Size& b);
Size choose(const Size& n, const Size& k);

// Conditions are sizes of 0 or 1.
Size differs(const Size& a, const Size& b);
Size operator<(const Size& a, const Size& b);
Size operator&(const Size& a, const Size& b);
Size operator|(const Size& a, const Size& b);

}  // namespace serrate::detail

// Where a lowered program finds what it does not compute.
#pragma once

#include <optional>

#include "graph/node.hpp"

namespace serrate::detail {

/// By default a node's values are in its buffer, and its sizes have been resolved. A program for
/// blocks of rows overrides that with references, which each block fills in.
class Placement {
 public:
  /// How a column lies in memory.
  struct Held {
    DType dtype;
    /// Bounds on the values, if they are int32.
    Index low = INT32_MIN;
    Index high = INT32_MAX;
  };
  struct Bits {
    abi::Operand words;
    abi::Operand totals;
  };

  virtual ~Placement() = default;

  /// Nothing, if the program has to compute the node.
  [[nodiscard]] virtual std::optional<Held> held(const Node& node) const;
  /// A held column from item `first` on.
  virtual abi::Operand from(const Node& node, Index first);
  virtual Bits selection(const Node& node);
  /// No position in the node reaches this.
  [[nodiscard]] virtual Index most_items(const Node& node) const;
  /// For a constant or a size whose value must not be built into the program.
  virtual std::optional<abi::Operand> parameter(const Node& /*node*/) { return std::nullopt; }
};

}  // namespace serrate::detail

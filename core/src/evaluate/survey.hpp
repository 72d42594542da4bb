// A look at all the work that some columns still need, before any of it is done.
#pragma once

#include <span>
#include <vector>

#include "graph/column.hpp"

namespace serrate::detail {

class Survey {
 public:
  /// `walk` is a mark that no node has.
  Survey(std::span<const Column> columns, std::uint64_t walk);

  /// Every pending node and its dependencies, each after its own and at its `place`. They are not
  /// kept alive. A size that has its value is left out and untouched, since streams share those.
  [[nodiscard]] const std::vector<Node*>& nodes() const { return nodes_; }

  /// Only until something is evaluated.
  [[nodiscard]] const NodePtr& handle(std::size_t place) const { return *handles_[place]; }

  /// Equal for graphs that differ only in their data and where it lies. It must cover all that
  /// schedules and programs depend on. Every size must have its value.
  [[nodiscard]] std::vector<std::uint64_t> shape() const;

  /// The same without any length or real constant, and with each domain as the number of its first
  /// mention. This shape must cover all that a block plan depends on.
  [[nodiscard]] std::vector<std::uint64_t> shape_without_lengths() const;

  /// The sizes among them that have no value yet, in the same order.
  [[nodiscard]] std::vector<Size> open_sizes() const;

  /// Whether the graph is too large to be evaluated on demand, which is recursive.
  [[nodiscard]] bool is_huge() const;

  /// Whether the work needs a schedule: it is far too much for one program, or has many parts
  /// that could share a launch. Other work is best evaluated on demand, fused into its consumers.
  [[nodiscard]] bool is_wide(std::span<const Column> results, const abi::Costs& costs) const;

 private:
  std::vector<Node*> nodes_;
  std::vector<const NodePtr*> handles_;
  std::vector<std::size_t> open_sizes_;
};

}  // namespace serrate::detail

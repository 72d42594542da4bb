// What a schedule knows of each node.
#pragma once

#include <vector>

#include "graph/node.hpp"

namespace serrate::detail {

/// Whether a node's value is at hand in any program, with no other node's.
inline bool is_leaf(const Node& node) { return node.buffer || node.inputs.empty(); }

/// Whether `node` reads an input at its own positions, so that one program can compute both.
inline bool is_aligned(const Node& node, std::size_t number) {
  using Kind = Node::Kind;
  const bool is_lookup =
      node.kind == Kind::gather || node.kind == Kind::search || node.kind == Kind::rank;
  const Node& input = *node.inputs[number];
  return (node.kind == Kind::compute || (is_lookup && number == 1)) &&
         input.uniform == node.uniform && input.size.resolved() == node.size.resolved();
}

struct Task {
  /// The round in which the node can be computed. A round runs primitives, and then maps.
  int round = 0;
  /// The instructions that it would take as a tree, down to what will be in memory.
  int weight = 1;
  /// The longest chain of expressions under it.
  int depth = 0;
  /// Whether it must be in memory, because it is a result or is read at other positions.
  bool is_kept = false;
  /// The aligned readers that no program has yet.
  int readers = 0;
  bool was_placed = false;

  /// The last program that had it, its last use there, and the cost of computing it again.
  int program = -1;
  int last_use = 0;
  Index cost = 0;
};

/// The task of each node of a survey.
class Tasks {
 public:
  explicit Tasks(std::size_t count) : tasks_(count) {}

  Task& operator[](const Node& node) { return tasks_[node.place]; }

 private:
  std::vector<Task> tasks_;
};

}  // namespace serrate::detail

// Columns whose expression has a shape that depends on the data, such as a search with as many
// steps as the longest list needs. The worker builds the expression, so the caller does not wait.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graph/column.hpp"

namespace serrate::detail {

/// Gives the value of a size, for which the worker may wait.
using Resolver = std::function<Index(const Size&)>;

/// Builds a column from the inputs. It runs on the worker, outside any operation.
using Planner = Column (*)(std::span<const Column> inputs, const Resolver& resolve);

Buffer run_planner(Planner planner, Evaluator& evaluator, const Node& node);

/// The column that `planner` will build, which must have this dtype and size.
template <Planner planner, Node::Role role = Node::Role::other>
Column planned(DType dtype, const Size& size, std::initializer_list<Column> inputs) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    return run_planner(planner, evaluator, node);
  };
  std::vector<NodePtr> nodes;
  for (const Column& input : inputs) nodes.push_back(input.node());
  return Column(make_node(
      {.kind = Node::Kind::primitive, .dtype = dtype, .size = size, .primitive = run, .role = role},
      nodes));
}

}  // namespace serrate::detail

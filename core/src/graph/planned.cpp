#include "graph/planned.hpp"

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

Buffer run_planner(Planner planner, Evaluator& evaluator, const Node& node) {
  const BuildScope scope(node.origin, evaluator.launcher().stream().id);
  const std::vector<Column> inputs(node.inputs.begin(), node.inputs.end());
  const Column result = planner(inputs, [&](const Size& size) { return evaluator.resolve(size); });
  return evaluator.buffer(result);
}

}  // namespace serrate::detail

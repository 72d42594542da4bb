#include "evaluate/packer.hpp"

#include <algorithm>
#include <utility>

#include "evaluate/costs.hpp"

namespace serrate::detail {
namespace {

using Kind = Node::Kind;

// The demands are estimates, so some room is left.
constexpr int max_instructions = abi::Program::max_instructions * 7 / 8;
constexpr int max_operands = abi::Program::max_operands * 7 / 8;

/// A load or a store of a whole column, in cheap instructions.
constexpr Index memory_cost = 3;

int slots_of(const Node& node) { return abi::is_wide(abi::lane_of(node.dtype)) ? 2 : 1; }

bool is_constant(const Node& node) {
  return node.kind == Kind::constant || node.kind == Kind::size;
}

bool is_output(const Task& task) { return task.is_kept || task.readers > 0; }

}  // namespace

const NodePtr* Packer::missing_input(const Node& node) const {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const NodePtr& input = node.inputs[i];
    if (!is_leaf(*input) && !is_present(*input) && is_aligned(node, i)) return &input;
  }
  return nullptr;
}

Packer::Demand Packer::demand_with(const Node& node) const {
  Demand demand = demand_;
  const auto reads = static_cast<int>(reads_per_item(node));
  demand.instructions += node.kind == Kind::short_fold ? reads + 1 : int{own_cost(node) > 0};
  demand.outputs += int{is_output((*tasks_)[node])};
  if (node.inputs.empty()) demand = {demand.instructions + 1, demand.operands + 1, demand.outputs};
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Node& input = *node.inputs[i];
    if (is_constant(input)) {
      demand.instructions += int{i != 1 || !abi::takes_constant(node.op)};
      demand.operands += int{input.resolved || !is_present(input)};
    } else if (!is_aligned(node, i) || !is_present(input)) {
      const int weight = reads * (is_leaf(input) ? 1 : (*tasks_)[input].weight);
      demand.instructions += weight;
      demand.operands += (2 * weight + 2) / 3;
    }
  }
  return demand;
}

int Packer::reserve_slots(const Node& node) {
  const auto here = static_cast<int>(busy_.size());
  int most = 0;
  int busy = slots_of(node);
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Node& input = *node.inputs[i];
    if (is_constant(input)) continue;
    Task& task = (*tasks_)[input];
    if (!is_present(input)) {
      // An expression that is inlined at other positions needs room of its own.
      busy += slots_of(input) * (is_leaf(input) ? 1 : 2);
    } else if (task.last_use < here) {
      for (int at = task.last_use + 1; at < here; ++at)
        most = std::max(most, busy_[at] += slots_of(input));
      task.last_use = here;
      busy += slots_of(input);
    }
  }
  busy_.push_back(busy);
  return std::max(most, busy);
}

void Packer::place(const NodePtr& node, const Demand& demand) {
  const auto here = static_cast<int>(placed_.size());
  Task& task = (*tasks_)[*node];
  const bool is_new = !std::exchange(task.was_placed, true);
  demand_ = demand;
  has_new_work_ = has_new_work_ || is_new;
  for (std::size_t i = 0; i < node->inputs.size(); ++i) {
    Node& input = *node->inputs[i];
    if (input.resolved) continue;
    Task& read = (*tasks_)[input];
    const bool aligned = is_aligned(*node, i);
    if (is_new && aligned && --read.readers == 0 && !is_leaf(input) && !read.is_kept)
      --demand_.outputs;
    if (is_leaf(input) && (aligned || input.uniform)) {
      input.cost = 0;
      read.program = program_;
      read.last_use = here;
    }
  }
  task.program = program_;
  task.last_use = here;
  // Lowering starts with the dearer input, and so keeps to the order that was counted here.
  node->cost = INT32_MAX - here;
  placed_.push_back(node);
}

void Packer::add(const NodePtr& root) {
  for (std::vector<NodePtr> open{root}; !open.empty();) {
    const NodePtr node = open.back();
    if (node->buffer || (is_present(*node) && !node->inputs.empty())) {
      open.pop_back();
    } else if (const NodePtr* input = missing_input(*node)) {
      open.push_back(*input);
    } else {
      const Demand demand = demand_with(*node);
      const bool fits = reserve_slots(*node) <= max_slots_ &&
                        demand.instructions + demand.outputs <= max_instructions &&
                        demand.operands + demand.outputs <= max_operands;
      if (fits || !has_new_work_) {
        place(node, demand);
        open.pop_back();
      } else {
        close();
      }
    }
  }
}

Index Packer::cost_again(const Node& node) const {
  Index cost = own_cost(node);
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Node& input = *node.inputs[i];
    if (is_constant(input)) continue;
    const Task& task = (*tasks_)[input];
    if (!is_aligned(node, i)) {
      // What is read at other positions is in a cache.
      cost += reads_per_item(node) * (is_leaf(input) ? 1 : task.weight);
    } else if (is_floating(input.dtype) || node.kind != Kind::gather || task.cost > memory_cost) {
      cost += is_leaf(input) ? memory_cost : task.cost;  // A stored index is shared.
    }
  }
  return cost;
}

void Packer::close() {
  std::vector<NodePtr> outputs;
  for (NodePtr& node : placed_) {
    Task& task = (*tasks_)[*node];
    task.cost = std::min<Index>(cost_again(*node), INT32_MAX);
    if (task.is_kept || (task.readers > 0 && task.cost > 2 * memory_cost)) {
      task.cost = memory_cost;
      outputs.push_back(node);
    }
  }
  placed_.clear();
  busy_.clear();
  demand_ = {};
  has_new_work_ = false;
  ++program_;
  if (!outputs.empty()) emit_(outputs);
}

}  // namespace serrate::detail

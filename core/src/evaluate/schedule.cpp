#include "evaluate/schedule.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "evaluate/costs.hpp"
#include "evaluate/packer.hpp"

namespace serrate::detail {
namespace {

using Kind = Node::Kind;

/// The most instructions that are worth inlining at other positions, or into a primitive.
constexpr int light = 24;
/// Evaluation on demand is recursive.
constexpr int deepest_on_demand = 512;

class Schedule {
 public:
  Schedule(Evaluator& evaluator, Performer& performer, const Survey& survey)
      : performer_(&performer),
        costs_(evaluator.launcher().traits().costs),
        keeps_(evaluator.planner().passes().has(Pass::keep)),
        tasks_(survey.nodes().size()),
        packer_(tasks_, evaluator.launcher().traits().map_slots - 2,
                [this](std::span<const NodePtr> outputs) { emit(outputs); }) {
    std::vector<NodePtr> all;
    for (const Node* node : survey.nodes()) all.push_back(survey.handle(node->place));
    for (const NodePtr& node : all) {
      // A view takes no launch, and what reads it then waits for nothing.
      if (Evaluator::is_view(*node)) performer.perform(Action::Kind::evaluate, {&node, 1});
      place(*node);
    }
  }

  void want(const NodePtr& node, bool in_memory) {
    if (node->resolved) return;
    if (in_memory || node->kind == Kind::primitive || tasks_[*node].weight > light) keep(node);
  }

  void run() {
    for (round_ = 0; round_ < rounds_.size(); ++round_) {
      run_primitives(std::exchange(rounds_[round_].primitives, {}));
      run_maps(std::exchange(rounds_[round_].maps, {}));
    }
  }

 private:
  struct Round {
    std::vector<NodePtr> primitives;
    std::vector<NodePtr> maps;
  };

  void keep(const NodePtr& node) {
    Task& task = tasks_[*node];
    if (node->buffer || std::exchange(task.is_kept, true)) return;
    task.weight = 1;
    const auto round = static_cast<std::size_t>(task.round);
    if (rounds_.size() <= round) rounds_.resize(round + 1);
    (node->kind == Kind::primitive ? rounds_[round].primitives : rounds_[round].maps)
        .push_back(node);
  }

  /// Whether an input that `node` reads at other positions had better be in memory.
  bool needs_memory(const Node& node, std::size_t number) {
    const Node& input = *node.inputs[number];
    const Index items = input.size.resolved();
    const int weight = tasks_[input].weight;
    if (node.kind == Kind::search || node.primitive == Primitive::column_sums)
      return number == 0 || weight > 2;
    if (is_fold_primitive(node) && !input.uniform && (number == 1 || items <= costs_.small_job))
      return true;
    if (node.kind == Kind::short_fold)
      return weight > light || weight * reads_per_item(node) > 4 * light;
    // Most of it is never read, and it may be far too large to hold.
    const bool is_sampled = node.kind != Kind::primitive && items > costs_.small_job &&
                            node.size.resolved() < items / 8;
    if (is_sampled && tasks_[input].depth <= deepest_on_demand) return false;
    // The maps of a round share their launches.
    return weight > light || (keeps_ && node.kind != Kind::primitive &&
                              is_worth_keeping(weight, items, node.size.resolved(), 0));
  }

  void place(Node& node) {
    if (!is_pending(node)) return;
    Task& task = tasks_[node];
    const auto reads = static_cast<int>(reads_per_item(node));
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const NodePtr& input = node.inputs[i];
      if (!is_pending(*input)) {
        task.weight += input->kind != Kind::size ? reads : 0;
        continue;
      }
      Task& earlier = tasks_[*input];
      const bool aligned = is_aligned(node, i);
      const bool is_primitive = input->kind == Kind::primitive;
      if (is_primitive || (!aligned && needs_memory(node, i))) keep(input);
      earlier.readers += int{aligned};
      const bool waits =
          node.kind == Kind::primitive || (!aligned && !is_primitive && earlier.is_kept);
      task.depth = std::max(task.depth, earlier.is_kept ? 0 : earlier.depth + 1);
      task.round = std::max(task.round, earlier.round + int{waits});
      task.weight += input->kind == Kind::constant ? 0 : earlier.weight * reads;
    }
    task.weight = std::min(task.weight, light + 1);
  }

  void reduce(std::span<const NodePtr> primitives) {
    performer_->perform(Action::Kind::reduce, primitives);
    waiting_bytes_ = 0;
  }

  void run_primitives(std::vector<NodePtr> primitives) {
    reduce(primitives);
    for (NodePtr& node : primitives) {
      if (!node->buffer) performer_->perform(Action::Kind::evaluate, {&node, 1});
      node = nullptr;
    }
  }

  void run_maps(std::vector<NodePtr> nodes) {
    std::map<Index, std::vector<NodePtr>> by_length;
    for (NodePtr& node : nodes) {
      const Index items = Evaluator::is_view(*node) ? 0 : node->size.resolved();
      by_length[items].push_back(std::move(node));
    }
    performer_->perform(Action::Kind::evaluate, std::exchange(by_length[0], {}));
    for (auto& [items, group] : by_length) {
      for (NodePtr& node : group) packer_.add(std::exchange(node, nullptr));
      packer_.close();
    }
    performer_->flush();
  }

  void emit(std::span<const NodePtr> outputs) {
    performer_->perform(Action::Kind::map, outputs);
    for (const NodePtr& node : outputs) {
      if (tasks_[*node].is_kept) waiting_bytes_ += node->size.resolved() * item_size(node->dtype);
    }
    // Reducing early frees the values, which would otherwise all be in memory at once.
    if (waiting_bytes_ > costs_.batch_bytes && round_ + 1 < rounds_.size())
      reduce(rounds_[round_ + 1].primitives);
  }

  Performer* performer_;
  abi::Costs costs_;
  bool keeps_;
  Tasks tasks_;
  Packer packer_;
  std::vector<Round> rounds_;
  std::size_t round_ = 0;
  Index waiting_bytes_ = 0;
};

}  // namespace

Routine run_schedule(Evaluator& evaluator, const Survey& survey, std::span<const Column> columns,
                     std::size_t results) {
  Performer performer(evaluator);
  Schedule schedule(evaluator, performer, survey);
  for (std::size_t i = 0; i < columns.size(); ++i) schedule.want(columns[i].node(), i < results);
  schedule.run();
  return {performer.take_actions()};
}

}  // namespace serrate::detail

#include "evaluate/routine.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace serrate::detail {
namespace {

bool can_batch(const Node& node, Primitive primitive) {
  const auto is_ready = [](const NodePtr& input) {
    return input->uniform ? input->inputs.empty()
                          : input->buffer && input->buffer.dtype == input->dtype;
  };
  return node.kind == Node::Kind::primitive && node.primitive == primitive && !node.buffer &&
         node.size.resolved() > 0 && node.inputs[0]->buffer &&
         std::ranges::all_of(node.inputs, is_ready);
}

}  // namespace

std::optional<abi::Program> Performer::compile(std::span<const Root> roots) {
  return evaluator_->compile(roots, roots[0].value->size.resolved(),
                             evaluator_->launcher().traits().map_slots, nullptr);
}

void Performer::reduce(std::span<const NodePtr> nodes) {
  for (const auto& [primitive, run] :
       {std::pair(Primitive::fold, &run_folds), {Primitive::column_sums, &run_column_sums}}) {
    std::vector<Node*> ready;
    for (const NodePtr& node : nodes) {
      if (can_batch(*node, primitive)) ready.push_back(node.get());
    }
    if (ready.size() < 2) continue;
    std::vector<Buffer> results = run(*evaluator_, ready);
    for (std::size_t i = 0; i < ready.size(); ++i)
      Evaluator::finish(*ready[i], std::move(results[i]));
  }
}

void Performer::run(Action::Kind kind, std::span<const NodePtr> nodes) {
  maps_.flush();
  if (kind == Action::Kind::reduce) return reduce(nodes);
  for (const NodePtr& node : nodes) {
    if (!node->buffer && !Evaluator::try_view(*node)) evaluator_->positions(Column(node));
  }
}

Action& Performer::note(Action::Kind kind, std::span<const NodePtr> nodes) {
  Action& action = actions_.emplace_back(Action{kind});
  for (const NodePtr& node : nodes) action.places.push_back(node->place);
  return action;
}

void Performer::perform(Action::Kind kind, std::span<const NodePtr> nodes) {
  if (kind == Action::Kind::map) return perform_map(nodes);
  note(kind, nodes);
  run(kind, nodes);
}

// The packer only estimates, so a program may have to be divided after all.
void Performer::perform_map(std::span<const NodePtr> nodes) {
  const bool fits = maps_.add(nodes, [&](std::span<const Root> roots) {
    const std::optional<abi::Program> program = compile(roots);
    if (program) note(Action::Kind::map, nodes).program = Relocatable::of(*program, roots);
    return program;
  });
  if (fits) return;
  if (nodes.size() == 1) return perform(Action::Kind::evaluate, nodes);
  perform_map(nodes.first(nodes.size() / 2));
  perform_map(nodes.subspan(nodes.size() / 2));
}

std::vector<Action> Performer::take_actions() {
  std::unordered_set<std::size_t> named_later;
  for (auto action = actions_.rbegin(); action != actions_.rend(); ++action) {
    std::vector<std::size_t> named =
        action->program ? action->program->sources() : std::vector<std::size_t>();
    named.insert(named.end(), action->places.begin(), action->places.end());
    for (const std::size_t place : named) {
      if (named_later.insert(place).second) action->last_uses.push_back(place);
    }
  }
  return std::move(actions_);
}

void Performer::repeat(const Routine& routine, const Survey& survey) {
  std::vector<NodePtr> held(survey.nodes().size());
  for (const Action& action : routine.actions) {
    for (const std::size_t place : action.last_uses) held[place] = survey.handle(place);
  }
  std::vector<NodePtr> nodes;
  for (const Action& action : routine.actions) {
    for (const std::size_t place : action.places) nodes.push_back(held[place]);
    const auto relocate = [&](std::span<const Root> roots) {
      std::optional<abi::Program> program =
          action.program ? action.program->at(roots, held) : std::nullopt;
      return program ? program : compile(roots);
    };
    if (action.kind != Action::Kind::map) {
      run(action.kind, nodes);
    } else if (!maps_.add(nodes, relocate)) {
      run(Action::Kind::evaluate, nodes);
    }
    nodes.clear();
    for (const std::size_t place : action.last_uses) held[place] = nullptr;
  }
  flush();
}

}  // namespace serrate::detail

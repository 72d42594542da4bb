#include "evaluate/evaluator.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "evaluate/assembler.hpp"
#include "evaluate/costs.hpp"
#include "evaluate/fusing.hpp"
#include "evaluate/primitives.hpp"
#include "evaluate/sorting.hpp"

namespace serrate::detail {
namespace {

using abi::Op;
using Kind = Node::Kind;

/// An expression above this is kept when it is needed for a second time.
constexpr Index worth_keeping = 6;

}  // namespace

void Evaluator::finish(Node& node, Buffer buffer) {
  node.buffer = std::move(buffer);
  node.inputs.clear();
  node.payload.reset();
}

void Evaluator::finish(Node& size, Index value) {
  size.value = value;
  size.inputs.clear();
  size.payload.reset();
  size.resolved.store(true, std::memory_order_release);
}

Index Evaluator::resolve(const Size& size) {
  if (size.is_resolved()) return size.resolved();
  Node& node = *size.node();
  const auto input = [&](std::size_t number) {
    return resolve(size_from(Column(node.inputs[number])));
  };
  if (node.primitive != Primitive::none) {
    finish(node, measure(*this, node));
  } else {
    const Index first = input(0);
    finish(node, compute_size(node.op, first, input(1)));
  }
  return node.value;
}

bool Evaluator::is_within_reach(const Size& size) {
  return size.is_resolved() || is_within_reach(*size.node());
}

bool Evaluator::is_within_reach(const Column& column) { return is_within_reach(*column.node()); }

bool Evaluator::is_within_reach(Node& node) {
  const std::uint64_t walk = new_walk();
  for (std::vector<Node*> open{&node}; !open.empty();) {
    Node& next = *open.back();
    open.pop_back();
    if (!is_pending(next) || std::exchange(next.visited, walk) == walk) continue;
    if (next.primitive != Primitive::none && next.kind != Kind::short_fold) return false;
    for_each_dependency(next, [&](const NodePtr& input) { open.push_back(input.get()); });
  }
  return true;
}

void Evaluator::batch_if_wide(std::span<const Column> columns, std::span<const Fault> faults) {
  if (is_surveyed_) return;
  std::vector<Column> wanted(columns.begin(), columns.end());
  for (const Fault& fault : faults) wanted.push_back(fault.column);
  planner_.batch(wanted, columns.size());
}

Index Evaluator::cost(Node& node, std::uint64_t walk) {
  if (node.kind == Kind::size || node.kind == Kind::constant) return 0;
  if (node.buffer || node.kind == Kind::primitive) return node.cost = 1;
  if (std::exchange(node.costed, walk) != walk) {
    Index total = own_cost(node);
    for (const NodePtr& input : node.inputs) total += cost(*input, walk) * reads_per_item(node);
    node.cost = std::min<Index>(total, INT32_MAX);
  }
  return node.cost;
}

// Keeping saves only time, and must not be what exhausts the memory.
bool Evaluator::has_room_to_keep(const Node& node) {
  return resolve(node.size) <= launcher_->stream().memory->limit() / 8 / item_size(node.dtype);
}

bool Evaluator::try_carry(Node& node, const Walk& walk) {
  if (!planner_.passes().has(Pass::carry) || !is_carried(*this, node) ||
      2 * walk.items < resolve(node.size) || !has_room_to_keep(node))
    return false;
  finish(node, run_carried(*this, node));
  return true;
}

bool Evaluator::is_better_kept(Node& node, const Walk& walk) {
  if (!planner_.passes().has(Pass::keep)) return false;
  const Index size = resolve(node.size);
  const Index each = cost(node, walk.number);
  // A single value is a shade dearer to keep, since it needs a launch for so little.
  if (each <= (size == 1 ? worth_keeping : cheap)) return false;
  if (!has_room_to_keep(node)) return false;
  const bool is_repeated =
      is_worth_keeping(each, size, walk.items, launcher_->traits().costs.launch);
  const bool is_reused = node.computed >= size && 2 * walk.items >= size && each > worth_keeping;
  return is_repeated || is_reused;
}

void Evaluator::visit(const NodePtr& node, Walk& walk, bool may_keep) {
  if (node->kind == Kind::size) {
    resolve(Size(node));
    return;
  }
  if (node->buffer || std::exchange(node->visited, walk.number) == walk.number) return;
  if (node->kind == Kind::primitive) {
    const bool may_be_left = walk.guide != nullptr && (!*walk.guide || *walk.guide == node);
    if (!may_be_left || !may_guide(*this, node, walk.items)) return evaluate_primitive(node);
    *walk.guide = node;
    return;
  }
  if (is_lone_mean(*this, *node)) {
    const NodePtr sums = node->inputs[0];
    return finish(*node, run_fold(*this, *sums, true));
  }
  if (Buffer shares = try_softmax(*this, *node)) return finish(*node, std::move(shares));
  if (Buffer first = try_leading(*this, *node)) return finish(*node, std::move(first));
  resolve(node->start);
  if (node->kind == Kind::gather && try_carry(*node, walk)) return;
  // A shift or a fill adds no work, so the choice is left to what is under it.
  const bool is_transparent = node->kind == Kind::shift || node->kind == Kind::fill;
  if (may_keep && !is_transparent && !node->inputs.empty() && is_better_kept(*node, walk)) {
    walk.kept.emplace_back(node);
    return;
  }
  if (node->kind == Kind::search && !node->buffer) buffer(Column(node->inputs[0]));
  // Evaluating one input may give this node a buffer, and it then lets go of the others.
  for (std::size_t i = 0; i < node->inputs.size(); ++i) visit(NodePtr(node->inputs[i]), walk, true);
}

void Evaluator::prepare(std::span<const Root> roots, Index items, NodePtr* guide) {
  Walk walk{items, ++walks_, guide};
  for (const Root& root : roots) {
    // A stored root is on its way to memory in any case.
    visit(root.value, walk, root.sink == Op::stage);
    if (root.positions) visit(root.positions, walk, true);
  }
  if (!walk.kept.empty()) materialize(walk.kept);
}

void Evaluator::prepare(const Column& column) {
  batch_if_wide({}, std::array{Fault{column, 0}});
  const Surveyed surveyed(*this);
  prepare(std::array{Root{column.node(), Op::check}}, resolve(column.size()));
}

void Evaluator::evaluate_primitive(const NodePtr& node) {
  resolve(node->size);
  if (!node->buffer) finish(*node, run_primitive(*this, *node));
}

bool Evaluator::is_view(const Node& node) {
  if (node.buffer || (node.kind != Kind::shift && node.kind != Kind::fill)) return false;
  const Buffer& source = node.inputs[0]->buffer;
  const Index start = node.start.resolved();
  return source && start >= 0 && start < source.size && node.size.resolved() <= source.size - start;
}

bool Evaluator::try_view(Node& node) {
  if (!is_view(node)) return false;
  finish(node, node.inputs[0]->buffer.part(node.start.resolved(), node.size.resolved()));
  return true;
}

void Evaluator::materialize(std::span<const Column> columns, std::span<const Fault> faults,
                            bool are_results) {
  batch_if_wide(columns, faults);
  const Surveyed surveyed(*this);
  std::map<Index, std::vector<Root>> by_size;
  for (const Fault& fault : faults) {
    by_size[resolve(fault.column.size())].push_back(
        {fault.column.node(), Op::check, {nullptr, fault.number}});
  }
  const std::uint64_t listing = ++walks_;
  std::vector<NodePtr> distinct;
  for (const Column& column : columns) {
    if (std::exchange(column.node()->visited, listing) != listing)
      distinct.push_back(column.node());
  }
  for (const NodePtr& node : distinct) {
    if (node->buffer) continue;
    if (node->kind == Kind::primitive) {
      evaluate_primitive(node);
    } else if (node->mark == Node::Mark::offsets && node->kind == Kind::shift) {
      // The offsets themselves are kept too, and the two share their memory.
      finish(*node, positions(Column(node->inputs[0])));
    } else if (const Index size = resolve(node->size); size > 0) {
      by_size[size].push_back({node, Op::store});
    } else if (!node->buffer) {
      finish(*node, allocate(*node));
    }
  }
  for (auto& [items, roots] : by_size) {
    // What follows an intermediate is likely to need the guide again, which would take a launch.
    const bool may_be_guided = are_results || items >= launcher_->traits().costs.launch;
    NodePtr guide;
    prepare(roots, items, may_be_guided ? &guide : nullptr);
    run_map(std::move(roots), items, guide);
  }
}

void Evaluator::materialize_results(std::span<const Column> columns,
                                    std::span<const Fault> faults) {
  std::vector<std::pair<NodePtr, NodePtr>> parts;
  for (const Column& column : columns) {
    const NodePtr& node = column.node();
    if (is_pending(*node) && (node->kind == Kind::shift || node->kind == Kind::fill))
      parts.emplace_back(node, node->inputs[0]);
  }
  materialize(columns, faults, true);
  constexpr Index most_copied = 4096;
  for (const auto& [part, source] : parts) {
    const Buffer view = part->buffer;
    const Buffer& whole = source->buffer;
    const bool is_shared =
        !view.memory.owner_before(whole.memory) && !whole.memory.owner_before(view.memory);
    if (!is_shared || view.size > most_copied || whole.size < std::max(most_copied, 16 * view.size))
      continue;
    part->buffer = allocate(*part, view.dtype);
    launcher_->copy(part->buffer, view.data());
  }
}

const Buffer& Evaluator::positions(const Column& column) {
  if (!column.node()->buffer) materialize({&column, 1});
  return column.node()->buffer;
}

const Buffer& Evaluator::buffer(const Column& column) {
  Node& node = *column.node();
  if (positions(column).dtype != node.dtype) {
    Buffer wide = allocate(node);
    write(column, {}, wide);
    node.buffer = std::move(wide);
  }
  return node.buffer;
}

const void* Evaluator::address_if_stored(const Column& column) {
  const Buffer& held = column.node()->buffer;
  return held.dtype == column.dtype() ? held.data() : nullptr;
}

const void* Evaluator::address_if_viewed(const Column& column) {
  if (column.size().is_resolved() && column.node()->start.is_resolved()) try_view(*column.node());
  return address_if_stored(column);
}

void Evaluator::write(const Column& values, const Column& positions, const Buffer& to) {
  const Index items = resolve(values.size());
  if (items == 0) return;
  if (const void* from = address_if_stored(values); from != nullptr && !positions) {
    return launcher_->copy(to, from);
  }
  std::vector<Root> roots{
      {values.node(), positions ? Op::scatter : Op::store, {to.data(), to.size}, positions.node()}};
  prepare(roots, items);
  run_map(std::move(roots), items);
}

std::optional<abi::Program> Evaluator::compile(std::span<const Root> roots, Index items,
                                               int max_slots, Column* part, const Node* guide) {
  Placement in_buffers;
  Lowering lowering(in_buffers, guide);
  const bool is_short =
      std::ranges::all_of(roots, [&](const Root& root) { return lowering.add(root); });
  std::optional<abi::Program> program;
  if (is_short) program = assemble(lowering.steps(), launcher_->traits().reuses_inputs, max_slots);
  if (program) {
    program->faults = launcher_->queue().errors().record();
    for (const auto& [node, instructions] : lowering.inlined()) node->computed += items;
  } else if (part != nullptr) {
    *part = Column(lowering.best_part([&](const NodePtr& node) { return node != roots[0].value; }));
  }
  return program;
}

std::optional<abi::Launch> Evaluator::map_of(std::span<const Root> roots, Index items,
                                             const NodePtr& guide, Column* part) {
  const abi::Traits& traits = launcher_->traits();
  if (guide && !guide->buffer) {
    const auto program = compile(roots, items, traits.guided_slots, nullptr, guide.get());
    if (!program) return std::nullopt;
    const auto reads_guide = [](abi::Instruction one) { return one.op() == Op::guide; };
    if (std::none_of(program->instructions, program->instructions + program->length, reads_guide))
      return abi::Map{items, *program};
    if (!program->is_plain) return std::nullopt;
    guide->computed += items;
    if (journal) journal->include(*guide);
    return guided_map(*this, *guide, *program);
  }
  const auto program = compile(roots, items, traits.map_slots, part);
  return program ? std::optional<abi::Launch>(abi::Map{items, *program}) : std::nullopt;
}

/// A store with no address gives its node a buffer.
void Evaluator::run_map(std::vector<Root> roots, Index items, const NodePtr& guide) {
  const auto is_output = [](const Root& root) {
    return root.sink == Op::store && root.operand.address == nullptr;
  };
  while (true) {
    std::erase_if(roots, [&](const Root& root) {
      return is_output(root) && (root.value->buffer || try_view(*root.value));
    });
    if (roots.empty()) return;

    // The buffers come first, so that nothing is evaluated between compiling and launching.
    constexpr std::size_t most_roots = abi::Program::max_operands / 2;
    std::vector<Root> placed(
        roots.begin(), roots.begin() + static_cast<Index>(std::min(roots.size(), most_roots)));
    std::vector<std::pair<NodePtr, Buffer>> outputs;
    for (Root& root : placed) {
      if (!is_output(root)) continue;
      root.operand.address = outputs.emplace_back(root.value, allocate(*root.value)).second.data();
    }
    Column part;
    if (const auto map = map_of(placed, items, guide, &part)) {
      if (journal) {
        for (const Root& root : placed) journal->include(*root.value);
      }
      launch(*placed.back().value, *map);
      for (auto& [node, result] : outputs) finish(*node, std::move(result));
      roots.erase(roots.begin(), roots.begin() + static_cast<Index>(placed.size()));
      continue;
    }
    outputs.clear();
    if (guide && !guide->buffer) {
      evaluate_primitive(guide);
    } else if (placed.size() == 1) {
      materialize({&part, 1});
    } else {
      const auto middle = roots.begin() + static_cast<Index>(placed.size() / 2);
      run_map({roots.begin(), middle}, items);
      roots.erase(roots.begin(), middle);
      prepare(roots, items);
    }
  }
}

abi::Program Evaluator::stage(const Column& column) {
  const std::array roots{Root{column.node(), Op::stage}};
  const Index items = resolve(column.size());
  if (items == 0) return {};
  prepare(roots, items);
  if (!column.node()->buffer) try_view(*column.node());
  const int max_slots = launcher_->traits().staged_slots;
  if (const auto program = compile(roots, items, max_slots, nullptr)) return *program;
  positions(column);
  return compile(roots, items, max_slots, nullptr).value();
}

Buffer Evaluator::allocate(const Node& node, DType dtype) {
  const Index size = resolve(node.size);
  launcher_->origin = node.origin;
  return launcher_->allocate(dtype, size);
}

void Evaluator::launch(const Node& node, const abi::Launch& job) {
  if (journal) journal->add(node, job);
  launcher_->origin = node.origin;
  launcher_->launch(job);
}

}  // namespace serrate::detail

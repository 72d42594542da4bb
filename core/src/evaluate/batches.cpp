#include "evaluate/batches.hpp"

#include <algorithm>
#include <utility>

#include "evaluate/primitives.hpp"

namespace serrate::detail {
namespace {

/// Copies the table to the device, and launches the batch in the name of `node`.
template <class Batch>
void launch_batch(Evaluator& evaluator, const Node& node, Batch batch,
                  std::vector<typename Batch::Entry> entries) {
  const auto bytes = static_cast<Index>(std::span(entries).size_bytes());
  batch.count = static_cast<int>(entries.size());
  const auto owner = std::make_shared<decltype(entries)>(std::move(entries));
  evaluator.launcher().origin = node.origin;
  const Buffer table = evaluator.launcher().upload({{owner, owner->data()}, DType::uint8, bytes});
  batch.entries = table.data<typename Batch::Entry>();
  evaluator.launch(node, batch);
}

/// `describe(node, results)` gives a node's job and its steps.
template <class Batch, class Describe>
std::vector<Buffer> run_all(Evaluator& evaluator, std::span<const Node* const> nodes, Batch& batch,
                            const Describe& describe) {
  std::vector<Buffer> results;
  std::vector<typename Batch::Entry> entries;
  for (const Node* node : nodes) {
    const auto [job, steps] = describe(*node, results.emplace_back(evaluator.allocate(*node)));
    entries.push_back({batch.steps, job});
    batch.steps += steps;
    batch.items += node->inputs[0]->buffer.size;
  }
  if (evaluator.journal) {
    for (const Node* node : nodes) evaluator.journal->include(*node);
  }
  launch_batch(evaluator, *nodes.back(), batch, std::move(entries));
  return results;
}

}  // namespace

std::vector<Buffer> run_folds(Evaluator& evaluator, std::span<const Node* const> nodes) {
  abi::ReduceBatch batch;
  return run_all(evaluator, nodes, batch, [&](const Node& node, const Buffer& results) {
    const abi::Segments lists = lists_of_fold(evaluator, node);
    const Buffer& values = node.inputs[0]->buffer;
    batch.has_offsets = batch.has_offsets || lists.offsets != nullptr;
    return std::pair(abi::StoredReduce{lists, static_cast<abi::Fold>(node.bits),
                                       abi::lane_of(values.dtype), values.data(), results.data()},
                     lists.items + lists.lists);
  });
}

std::vector<Buffer> run_column_sums(Evaluator& evaluator, std::span<const Node* const> nodes) {
  abi::ColumnSumsBatch batch;
  return run_all(evaluator, nodes, batch, [](const Node& node, const Buffer& results) {
    const Buffer& values = node.inputs[0]->buffer;
    return std::pair(abi::ColumnSums{values.size / results.size, node.bits,
                                     abi::lane_of(values.dtype), values.data(), results.data()},
                     results.size);
  });
}

MapQueue::~MapQueue() {
  for (const NodePtr& node : results_) node->buffer = {};
}

bool MapQueue::reads_a_result(const abi::Program& program) const {
  return !written_.empty() &&
         std::ranges::any_of(program.operands, [&](const abi::Operand& operand) {
           if (operand.address == nullptr) return false;
           const auto after = written_.upper_bound(operand.address);
           return after != written_.begin() &&
                  std::less<const void*>()(operand.address, std::prev(after)->second);
         });
}

bool MapQueue::add(std::span<const NodePtr> nodes, const Compile& compile) {
  const Index items = nodes[0]->size.resolved();
  std::vector<Buffer> buffers;
  std::vector<Root> roots;
  for (const NodePtr& node : nodes) {
    void* const address = buffers.emplace_back(evaluator_->allocate(*node)).data();
    roots.push_back({node, abi::Op::store, {address, 0}});
  }
  const bool are_pending =
      std::ranges::none_of(nodes, [](const NodePtr& node) { return bool(node->buffer); });
  const std::optional<abi::Program> program = are_pending ? compile(roots) : std::nullopt;
  if (!program) return false;

  const bool is_small = items <= evaluator_->launcher().traits().costs.small_job;
  if (!is_small || reads_a_result(*program)) flush();
  entries_.push_back({batch_.steps, {items, *program}});
  batch_.items = batch_.steps += items;
  batch_.slots = std::max(batch_.slots, program->slots);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    written_[buffers[i].data()] = buffers[i].at(items);
    results_.emplace_back(nodes[i])->buffer = std::move(buffers[i]);
  }
  if (!is_small) flush();
  return true;
}

void MapQueue::flush() {
  if (entries_.empty()) return;
  if (evaluator_->journal) {
    for (const NodePtr& node : results_) evaluator_->journal->include(*node);
  }
  if (entries_.size() == 1) {
    evaluator_->launch(*results_.back(), entries_[0].job);
  } else {
    launch_batch(*evaluator_, *results_.back(), batch_, std::move(entries_));
  }
  for (const NodePtr& node : results_) Evaluator::finish(*node, node->buffer);
  entries_.clear();
  batch_ = {};
  results_.clear();
  written_.clear();
}

}  // namespace serrate::detail

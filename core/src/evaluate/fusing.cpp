#include "evaluate/fusing.hpp"

#include "evaluate/primitives.hpp"
#include "graph/even_bins.hpp"
#include "graph/leading.hpp"
#include "graph/softmax.hpp"

namespace serrate::detail {
namespace {

bool fuses(Evaluator& evaluator) { return evaluator.planner().passes().has(Pass::fuse); }

bool has_special_kernels(Evaluator& evaluator) {
  return fuses(evaluator) && evaluator.launcher().traits().has_special_kernels;
}

/// The worker must wait to learn whether every list was short, so the work has to be worth that,
/// and likely to succeed.
bool may_all_be_short(Evaluator& evaluator, Index items, Index lists) {
  constexpr Index longest_mean = 32;
  return items >= evaluator.launcher().traits().costs.small_job && items <= longest_mean * lists;
}

/// Launches a job on short lists, and waits to learn whether they were.
template <class Job>
bool succeeds(Evaluator& evaluator, const Node& node, Job job) {
  const BuildScope scope(node.origin, evaluator.launcher().stream_id());
  const Buffer failure = evaluator.launcher().allocate(DType::int64, 1);
  evaluator.write(fill(0, 1), {}, failure);
  job.has_failed = failure.data<Index>();
  evaluator.launch(node, job);
  return evaluator.launcher().read_first(failure) == 0;
}

}  // namespace

bool may_guide(Evaluator& evaluator, const NodePtr& node, Index items) {
  const bool is_mask = node->primitive == Primitive::selected;
  if (!fuses(evaluator) || (!is_mask && node->primitive != Primitive::expand)) return false;
  // Evaluating anything may evaluate the node, which then lets go of its input.
  const Column source(node->inputs[0]);
  if (evaluator.resolve(node->size) != items) return false;
  // Finding them once more takes a launch of its own. One reader and the walk hold the node.
  const bool has_other_use = node->computed > 0 || node.use_count() > 2;
  if (has_other_use && items < evaluator.launcher().traits().costs.launch) return false;
  // A tile costs much the same however few of its steps are items.
  constexpr Index sparsest = 8;
  const Index candidates = evaluator.resolve(source.size());
  if (candidates > INT32_MAX || candidates > sparsest * items) return false;
  evaluator.buffer(source);
  return !node->buffer;
}

abi::GuidedMap guided_map(Evaluator& evaluator, const Node& guide, const abi::Program& program) {
  const Index items = guide.size.resolved();
  if (guide.primitive == Primitive::selected) return {items, select_job(evaluator, guide), program};
  return {items, expand_job(evaluator, guide), program};
}

bool is_lone_mean(Evaluator& evaluator, const Node& node) {
  if (node.mark != Node::Mark::mean || !fuses(evaluator)) return false;
  if (evaluator.resolve(node.size) == 0 || node.buffer) return false;
  const NodePtr& sums = node.inputs[0];
  return is_fold_primitive(*sums) && !sums->buffer && sums.use_count() == 1;
}

Buffer try_softmax(Evaluator& evaluator, const Node& node) {
  const std::optional<Softmax> parts = Softmax::of(node);
  if (!parts || !has_special_kernels(evaluator)) return {};
  const Index items = evaluator.resolve(node.size);
  if (!may_all_be_short(evaluator, items, evaluator.resolve(parts->sums.size()))) return {};
  const Buffer values = evaluator.buffer(parts->values);
  if (node.buffer || parts->sums.node()->buffer || values.size != items) return {};
  const abi::Segments segments = lists_of_fold(evaluator, *parts->sums.node());
  Buffer shares = evaluator.allocate(node);
  const abi::Softmax job{segments, abi::lane_of(node.dtype), values.data(), shares.data(), nullptr};
  return succeeds(evaluator, node, job) ? shares : Buffer();
}

Buffer try_leading(Evaluator& evaluator, const Node& node) {
  if (node.kind != Node::Kind::gather || node.buffer) return {};
  const bool gives_keys = node.mark != Node::Mark::leading;
  const std::optional<Leading> parts = Leading::of(gives_keys ? *node.inputs[1] : node);
  if (!parts || !has_special_kernels(evaluator)) return {};
  if (gives_keys && node.inputs[0] != parts->keys.node()) return {};
  const Column bounds(parts->order.node()->inputs[1]);
  const Index items = evaluator.resolve(parts->order.size());
  const Index lists = evaluator.resolve(parts->starts.size()) - 1;
  const Index chosen = evaluator.resolve(node.size);
  // Every two chosen items take a sweep over their list.
  constexpr Index most_chosen = 8;
  if (!may_all_be_short(evaluator, items, lists) || chosen == 0 || chosen > most_chosen * lists)
    return {};
  const Buffer keys = evaluator.buffer(parts->keys);
  abi::Leading job{};
  job.segments = resolve_lists(evaluator, bounds, items, lists);
  job.starts = resolve_lists(evaluator, parts->starts, chosen, lists).offsets;
  if (node.buffer || keys.size != items) return {};
  Buffer results =
      gives_keys ? evaluator.allocate(node) : allocate_positions(evaluator, node, items);
  job.lane = abi::lane_of(keys.dtype);
  job.descends = parts->descends;
  job.keys = keys.data();
  job.chosen = gives_keys ? results.data() : nullptr;
  job.positions = as_positions(results);
  if (succeeds(evaluator, node, job)) return results;
  // With the sort at hand, nothing tries again.
  evaluator.positions(parts->order);
  return {};
}

Column narrow_source(const Column& reals) {
  const Node& node = *reals.node();
  const bool widens = !node.buffer && node.kind == Node::Kind::compute &&
                      node.op == abi::Op::convert && node.dtype == DType::float64 &&
                      node.inputs[0]->dtype == DType::float32;
  return widens ? Column(node.inputs[0]) : Column();
}

abi::EvenBins even_bins_of(Evaluator& evaluator, const Column& bins) {
  if (!has_special_kernels(evaluator)) return {};
  const std::optional<EvenBins> even = EvenBins::of(bins);
  if (!even) return {};
  evaluator.prepare(even->values);
  const void* values = Evaluator::address_if_viewed(even->values);
  if (values == nullptr) return {};
  return {abi::lane_of(even->values.dtype()), values, evaluator.buffer(even->thresholds).data()};
}

}  // namespace serrate::detail

#include "evaluate/sorting.hpp"

#include <bit>

#include "evaluate/primitives.hpp"
#include "graph/primitives.hpp"

namespace serrate::detail {
namespace {

/// Below this, merging takes less time than the radix sort's many launches.
constexpr Index least_radix_items = Index{1} << 14;
/// Below this, a cache holds the whole source of a gather.
constexpr Index least_permuted_items = Index{1} << 19;

bool is_radix_sort(Evaluator& evaluator, const Node& node) {
  return sorts_one_list(node) && evaluator.resolve(node.size) >= least_radix_items;
}

/// Whether a gather reads the very keys of a sort that has yet to run.
bool gives_sorted_keys(const Node& gather) {
  const Node& sort = *gather.inputs[1];
  return !sort.buffer && sort.inputs[0] == gather.inputs[0];
}

/// Sorts the node's keys, and gives them or their order or both a buffer where one is asked for.
void sort_keys(Evaluator& evaluator, const Node& node, Buffer* sorted, Buffer* order) {
  const Column lists(node.inputs[1]);
  const Index items = evaluator.resolve(node.size);
  const Index longest = evaluator.resolve(size_from(Column(node.inputs[2])));
  const abi::Segments segments =
      resolve_lists(evaluator, lists, items,
                    lists.is_uniform() ? items / longest : evaluator.resolve(lists.size()) - 1);
  const Buffer keys = evaluator.positions(Column(node.inputs[0]));
  abi::Sort job{segments, longest, abi::lane_of(keys.dtype), keys.data(), nullptr, {nullptr, true}};
  if (sorted != nullptr) job.sorted = (*sorted = evaluator.allocate(node, keys.dtype)).data();
  if (order != nullptr)
    job.order = as_positions(*order = allocate_positions(evaluator, node, items));
  job.order.narrow = items <= INT32_MAX;
  if (is_radix_sort(evaluator, node)) {
    evaluator.launch(node, abi::RadixSort{items, job.lane, job.keys, job.sorted, job.order});
  } else {
    evaluator.launch(node, job);
  }
}

/// The sort moves its keys anyway, and writes no positions if nothing else has the use of them.
Buffer run_sorted_keys(Evaluator& evaluator, const Node& node) {
  const bool is_order_shared = node.inputs[1].use_count() > 1;
  const NodePtr sort = node.inputs[1];
  Buffer sorted;
  Buffer order;
  sort_keys(evaluator, *sort, &sorted, is_order_shared ? &order : nullptr);
  if (order) Evaluator::finish(*sort, std::move(order));
  return sorted;
}

/// A stable sort by few keys sweeps over the source once for each key. Taking the runs of its order
/// by where they start makes one sweep of those.
Buffer run_permute(Evaluator& evaluator, const Node& node) {
  const Column order(node.inputs[1]);
  const Buffer source = evaluator.positions(Column(node.inputs[0]));
  const Buffer positions = evaluator.positions(order);
  const BuildScope scope(node.origin, evaluator.launcher().stream_id());
  constexpr Index run = abi::Permute::run_items;
  constexpr Index region_bits = 11;
  const Index runs = (source.size + run - 1) / run;
  const auto bits = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(source.size)));
  const Column regions =
      compute(abi::Op::shift_right, gather(order, iota(runs) * run), bits - region_bits);
  const Buffer turns =
      evaluator.positions(sort_order(cast(regions, DType::int32), Segments::uniform(1, runs)));
  Buffer result = evaluator.allocate(node, source.dtype);
  evaluator.launch(node, abi::Permute{source.size, item_size(source.dtype) == 8, source.data(),
                                      as_positions(positions), as_positions(turns), result.data()});
  return result;
}

}  // namespace

Buffer run_sort(Evaluator& evaluator, const Node& node) {
  Buffer order;
  sort_keys(evaluator, node, nullptr, &order);
  return order;
}

bool is_carried(Evaluator& evaluator, const Node& node) {
  if (node.buffer || node.inputs[1]->primitive != Primitive::sort) return false;
  // Resolving a size may evaluate the node, which then lets go of its inputs.
  const NodePtr source = node.inputs[0];
  const NodePtr sort = node.inputs[1];
  const Index items = evaluator.resolve(node.size);
  const bool is_long = is_radix_sort(evaluator, *sort);
  if (items == 0 || evaluator.resolve(source->size) != items || node.buffer) return false;
  return gives_sorted_keys(node) ||
         (is_long && items >= least_permuted_items && item_size(node.dtype) >= 4);
}

Buffer run_carried(Evaluator& evaluator, const Node& node) {
  return gives_sorted_keys(node) ? run_sorted_keys(evaluator, node) : run_permute(evaluator, node);
}

}  // namespace serrate::detail

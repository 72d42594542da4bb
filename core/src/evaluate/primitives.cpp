#include "evaluate/primitives.hpp"

#include <array>
#include <stdexcept>

#include "evaluate/batches.hpp"
#include "evaluate/expansions.hpp"
#include "evaluate/fusing.hpp"
#include "evaluate/ranks.hpp"
#include "evaluate/selection_bits.hpp"
#include "evaluate/sorting.hpp"
#include "evaluate/user_kernel.hpp"
#include "graph/host_call.hpp"
#include "graph/primitives.hpp"
#include "graph/source.hpp"

namespace serrate::detail {
namespace {

Column input(const Node& node, std::size_t number) { return Column(node.inputs[number]); }

Buffer zeros(Evaluator& evaluator, const Node& node) {
  Buffer result = evaluator.allocate(node);
  evaluator.write(fill(constant(0, node.dtype), node.size), {}, result);
  return result;
}

Buffer run_scan(Evaluator& evaluator, const Node& node) {
  abi::Scan job{evaluator.resolve(input(node, 0).size()), nullptr, evaluator.stage(input(node, 0))};
  Buffer totals = evaluator.allocate(node);
  job.totals = totals.data<Index>();
  evaluator.launch(node, job);
  return totals;
}

Buffer run_selection(Evaluator& evaluator, const Node& node) {
  abi::Pack pack{evaluator.resolve(node.size), nullptr, evaluator.stage(input(node, 0))};
  evaluator.launcher().origin = node.origin;
  Buffer whole = evaluator.launcher().allocate(DType::int64, SelectionBits::size_for(pack.items));
  const SelectionBits bits(whole);
  pack.words = bits.words.data<std::uint64_t>();
  evaluator.launch(node, pack);
  const Column counts = compute(abi::Op::popcount, stored(bits.words));
  evaluator.launch(node,
                   abi::Scan{bits.words.size, bits.totals.data<Index>(), evaluator.stage(counts)});
  return whole;
}

Buffer run_selected(Evaluator& evaluator, const Node& node) {
  abi::Select job = select_job(evaluator, node);
  Buffer positions = allocate_positions(evaluator, node, job.items);
  job.positions = as_positions(positions);
  evaluator.launch(node, job);
  return positions;
}

Buffer run_expand(Evaluator& evaluator, const Node& node) {
  abi::Expand job = expand_job(evaluator, node);
  Buffer parents = allocate_positions(evaluator, node, job.segments.lists);
  job.parents = as_positions(parents);
  evaluator.launch(node, job);
  return parents;
}

Buffer run_accumulate(Evaluator& evaluator, const Node& node) {
  const abi::Segments lists = resolve_lists(evaluator, input(node, 1), evaluator.resolve(node.size),
                                            evaluator.resolve(size_from(input(node, 2))));
  Buffer results = evaluator.allocate(node);
  evaluator.prepare(input(node, 0));
  const void* items = Evaluator::address_if_stored(input(node, 0));
  if (items == nullptr) {
    evaluator.write(input(node, 0), {}, results);
    items = results.data();
  }
  evaluator.launch(node, abi::Accumulate{lists, static_cast<abi::Fold>(node.bits),
                                         abi::lane_of(node.dtype), nullptr, items, results.data()});
  return results;
}

Buffer run_tally(Evaluator& evaluator, const Node& node) {
  Buffer weights;
  if (node.inputs.size() > 1) {
    const Column narrow = narrow_source(input(node, 1));
    weights = evaluator.buffer(narrow ? narrow : input(node, 1));
  }
  Buffer totals = node.inputs.size() > 1 ? evaluator.allocate(node) : zeros(evaluator, node);
  const Column bins = input(node, 0);
  const abi::EvenBins even = even_bins_of(evaluator, bins);
  evaluator.launch(node,
                   abi::Histogram{evaluator.resolve(bins.size()), totals.size, weights.data(),
                                  weights.dtype == DType::float32, totals.data(), even,
                                  even.values != nullptr ? abi::Program{} : evaluator.stage(bins)});
  return totals;
}

/// Writes the node's first input into `result`: in order, or at `positions`.
Buffer filled(Evaluator& evaluator, const Node& node, const Column& positions, Buffer result) {
  evaluator.write(input(node, 0), positions, result);
  return result;
}

Buffer run_concatenate(Evaluator& evaluator, const Node& node) {
  Buffer result = evaluator.allocate(node);
  Index first = 0;
  for (const NodePtr& part : node.inputs) {
    const Index count = evaluator.resolve(part->size);
    if (count > 0) evaluator.write(Column(part), {}, result.part(first, count));
    first += count;
  }
  return result;
}

// The array's verdict has made this worker wait until the other has issued its work.
Buffer run_import(Launcher& launcher, const Node& node) {
  const auto& from = *static_cast<const Handover*>(node.payload.get());
  const Buffer& buffer = from.buffers[static_cast<std::size_t>(node.bits)];
  if (from.delivery == Handover::Delivery::on_device) {
    launcher.queue().wait_for(*from.fence);
    return launcher.borrow(buffer);
  }
  // The fence needs nothing more of the other worker, which may be waiting for this one.
  launcher.wait(*from.fence);
  return launcher.upload(buffer);
}

Buffer run_host_call(Evaluator& evaluator, const Node& node) {
  const std::vector<Column> columns(node.inputs.begin(), node.inputs.end());
  evaluator.materialize(columns);
  std::vector<Buffer> arguments;
  for (const Column& column : columns) arguments.push_back(evaluator.buffer(column));
  Launcher& launcher = evaluator.launcher();
  launcher.origin = node.origin;
  const auto& function = *static_cast<const HostFunction*>(node.payload.get());
  return launcher.upload(HostCall::block_of(function(launcher.read_back(arguments))));
}

Buffer run_part(Evaluator& evaluator, const Node& node) {
  const Index first = evaluator.resolve(size_from(input(node, 1)));
  const Index count = evaluator.resolve(node.size);
  return {evaluator.buffer(input(node, 0)).part(first, 1).memory, node.dtype, count};
}

}  // namespace

abi::Segments resolve_lists(Evaluator& evaluator, const Column& lists, Index items, Index count) {
  if (lists.is_uniform()) return {nullptr, evaluator.resolve(size_from(lists)), count, items};
  return {evaluator.buffer(lists).data<Index>(), 0, count, items};
}

Buffer allocate_positions(Evaluator& evaluator, const Node& node, Index bound) {
  return evaluator.allocate(node, bound <= INT32_MAX ? DType::int32 : DType::int64);
}

abi::Positions as_positions(const Buffer& buffer) {
  return {buffer.data(), buffer.dtype == DType::int32};
}

abi::Select select_job(Evaluator& evaluator, const Node& node) {
  const SelectionBits bits(evaluator.buffer(input(node, 0)));
  return {evaluator.resolve(input(node, 0).size()),
          bits.words.data<std::uint64_t>(),
          bits.totals.data<Index>(),
          {}};
}

abi::Expand expand_job(Evaluator& evaluator, const Node& node) {
  const Column offsets = input(node, 0);
  return {resolve_lists(evaluator, offsets, evaluator.resolve(node.size),
                        evaluator.resolve(offsets.size()) - 1),
          {}};
}

Buffer run_fold(Evaluator& evaluator, const Node& node, bool averages) {
  const Column items = input(node, 0);
  abi::Reduce job;
  job.segments = lists_of_fold(evaluator, node);
  job.fold = static_cast<abi::Fold>(node.bits);
  job.lane = abi::lane_of(items.dtype());
  job.averages = averages;
  job.program = evaluator.stage(items);
  job.values = Evaluator::address_if_stored(items);
  if (const Column narrow = narrow_source(items);
      narrow && job.fold == abi::Fold::sum && job.segments.items > 0) {
    job.narrow_values = static_cast<const float*>(Evaluator::address_if_viewed(narrow));
  }
  Buffer results = evaluator.allocate(node);
  job.results = results.data();
  job.echo = evaluator.launcher().echo_of(results);
  evaluator.launch(node, job);
  return results;
}

abi::Segments lists_of_fold(Evaluator& evaluator, const Node& node) {
  return resolve_lists(evaluator, input(node, 1), evaluator.resolve(input(node, 0).size()),
                       evaluator.resolve(node.size));
}

Buffer run_primitive(Evaluator& evaluator, const Node& node) {
  // A selection among nothing still has a count.
  if (evaluator.resolve(node.size) == 0 && node.primitive != Primitive::selection)
    return evaluator.allocate(node);
  Launcher& launcher = evaluator.launcher();
  launcher.origin = node.origin;
  switch (node.primitive) {
    case Primitive::scan: return run_scan(evaluator, node);
    case Primitive::selection: return run_selection(evaluator, node);
    case Primitive::selected: return run_selected(evaluator, node);
    case Primitive::expand: return run_expand(evaluator, node);
    case Primitive::fold: return run_fold(evaluator, node);
    case Primitive::column_sums:
      evaluator.buffer(input(node, 0));
      return run_column_sums(evaluator, std::array{&node})[0];
    case Primitive::accumulate: return run_accumulate(evaluator, node);
    case Primitive::sort: return run_sort(evaluator, node);
    case Primitive::ranks: return run_ranks(evaluator, node);
    case Primitive::tally: return run_tally(evaluator, node);
    case Primitive::scatter: return filled(evaluator, node, input(node, 1), zeros(evaluator, node));
    case Primitive::duplicate: return filled(evaluator, node, {}, evaluator.allocate(node));
    case Primitive::concatenate: return run_concatenate(evaluator, node);
    case Primitive::binomials:
    case Primitive::distances: return run_table(evaluator, node);
    case Primitive::transposition: return run_expansion(evaluator, node, &expand_transposition);
    case Primitive::text_keys: return run_expansion(evaluator, node, &expand_text_keys);
    case Primitive::sorted_search: return run_expansion(evaluator, node, &expand_sorted_search);
    case Primitive::upload: return launcher.upload(*static_cast<const Buffer*>(node.payload.get()));
    case Primitive::imported: return run_import(launcher, node);
    case Primitive::source: return launcher.upload(source_of(node).fetch(node.bits));
    case Primitive::user_kernel: return run_user_kernel(evaluator, node);
    case Primitive::host_call: return run_host_call(evaluator, node);
    case Primitive::part: return run_part(evaluator, node);
    case Primitive::journal:
      evaluator.journal = *static_cast<const std::shared_ptr<Journal>*>(node.payload.get());
      return evaluator.allocate(node);
    case Primitive::none:
    case Primitive::read:
    case Primitive::count:
    case Primitive::largest:
    case Primitive::source_size:
    case Primitive::hollow: break;
  }
  throw std::logic_error("the worker was asked for a column that has no values");
}

Index measure(Evaluator& evaluator, const Node& node) {
  Launcher& launcher = evaluator.launcher();
  const auto read = [&](const Buffer& buffer, Index position) {
    launcher.origin = node.origin;
    return launcher.read_first(buffer.part(position, 1));
  };
  if (node.primitive == Primitive::source_size) {
    launcher.origin = node.origin;
    return source_of(node).fetch_size(node.bits);
  }
  const Column given = input(node, 0);
  if (node.primitive == Primitive::largest) {
    const BuildScope scope(node.origin, launcher.stream_id());
    const Column most = fold(abi::Fold::max, given, Segments::uniform(1, given.size()));
    return std::max<Index>(read(evaluator.buffer(most), 0), 0);
  }
  const Buffer& buffer = evaluator.buffer(given);
  return read(buffer, node.primitive == Primitive::count ? buffer.size - 1 : 0);
}

}  // namespace serrate::detail

#include "graph/primitives.hpp"

#include <array>

#include "evaluate/batches.hpp"
#include "evaluate/evaluator.hpp"
#include "graph/recording.hpp"

namespace serrate::detail {
namespace {

using Role = Node::Role;

Column primitive(Primitive run, DType dtype, const Size& size, std::initializer_list<Column> inputs,
                 Role role = Role::other, Index bits = 0) {
  std::vector<NodePtr> nodes;
  for (const Column& input : inputs) {
    if (input) nodes.push_back(input.node());
  }
  return Column(make_node({.kind = Node::Kind::primitive,
                           .dtype = dtype,
                           .size = size,
                           .bits = bits,
                           .primitive = run,
                           .role = role},
                          nodes));
}

Column input(const Node& node, std::size_t number) { return Column(node.inputs[number]); }

/// Segments travel as one input: their offsets, or their uniform width.
Column as_input(const Segments& segments) {
  return segments.is_uniform() ? Column(segments.width()) : segments.offsets();
}

abi::Segments resolve(Evaluator& evaluator, const Column& segments, Index items, Index lists) {
  if (segments.is_uniform()) return {nullptr, evaluator.resolve(size_from(segments)), lists, items};
  return {evaluator.buffer(segments).data<Index>(), 0, lists, items};
}

/// Room for positions below `bound`, at four bytes each if they fit.
Buffer allocate_positions(Evaluator& evaluator, const Node& node, Index bound) {
  return evaluator.allocate(node, bound <= INT32_MAX ? DType::int32 : DType::int64);
}

abi::Positions as_positions(const Buffer& buffer) {
  return {buffer.data(), buffer.dtype == DType::int32};
}

Buffer zeros(Evaluator& evaluator, const Node& node) {
  Buffer result = evaluator.allocate(node);
  evaluator.write(fill(constant(0, node.dtype), node.size), {}, result);
  return result;
}

/// Folds the `count` items that lie `stride` apart from each of `firsts`, as an expression.
Column unrolled(abi::Fold kind, const Column& values, const Column& firsts, Index count,
                Index stride) {
  const abi::Op op = kind == abi::Fold::sum       ? abi::Op::add
                     : kind == abi::Fold::product ? abi::Op::multiply
                     : kind == abi::Fold::min     ? abi::Op::minimum
                                                  : abi::Op::maximum;
  Column result = gather(values, firsts);
  for (Index k = 1; k < count; ++k)
    result = compute(op, result, gather(values, firsts + k * stride));
  return result;
}

}  // namespace

Column running_totals(const Column& counts) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    abi::Scan job{evaluator.resolve(input(node, 0).size()), nullptr,
                  evaluator.stage(input(node, 0))};
    Buffer totals = evaluator.allocate(node);
    job.totals = totals.data<Index>();
    evaluator.launch(node, job);
    return totals;
  };
  return primitive(run, DType::int64, counts.size() + 1, {counts});
}

Column pack_bits(const Column& flags) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    abi::Pack job{evaluator.resolve(input(node, 0).size()), nullptr,
                  evaluator.stage(input(node, 0))};
    Buffer words = evaluator.allocate(node);
    job.words = words.data<std::uint64_t>();
    evaluator.launch(node, job);
    return words;
  };
  return primitive(run, DType::int64, floor_divide(flags.size(), 64) + 1, {flags});
}

Column set_positions(const Column& words, const Column& totals, const Size& items,
                     const Size& count) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    abi::Select job{evaluator.resolve(size_from(input(node, 2))),
                    evaluator.buffer(input(node, 0)).data<std::uint64_t>(),
                    evaluator.buffer(input(node, 1)).data<Index>(),
                    {}};
    Buffer positions = allocate_positions(evaluator, node, job.items);
    job.positions = as_positions(positions);
    evaluator.launch(node, job);
    return positions;
  };
  return primitive(run, DType::int64, count, {words, totals, items}, Role::distinct_positions);
}

Column expand(const Segments& segments) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    const Column offsets = input(node, 0);
    const abi::Segments lists = resolve(evaluator, offsets, evaluator.resolve(node.size),
                                        evaluator.resolve(offsets.size()) - 1);
    Buffer parents = allocate_positions(evaluator, node, lists.lists);
    evaluator.launch(node, abi::Expand{lists, as_positions(parents)});
    return parents;
  };
  return primitive(run, DType::int64, segments.total(), {segments.offsets()}, Role::expand);
}

abi::Segments lists_of_fold(Evaluator& evaluator, const Node& node) {
  return resolve(evaluator, input(node, 1), evaluator.resolve(input(node, 0).size()),
                 evaluator.resolve(node.size));
}

Column fold(abi::Fold kind, const Column& values, const Segments& segments) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    const Column items = input(node, 0);
    abi::Reduce job;
    job.segments = lists_of_fold(evaluator, node);
    job.fold = static_cast<abi::Fold>(node.bits);
    job.lane = abi::lane_of(items.dtype());
    job.program = evaluator.stage(items);
    job.values = evaluator.address_if_stored(items);
    Buffer results = evaluator.allocate(node);
    job.results = results.data();
    evaluator.launch(node, job);
    return results;
  };
  const bool locates = kind == abi::Fold::argmin || kind == abi::Fold::argmax;
  Column items = fill(values, segments.total());
  const auto by_kernel = [&] {
    return primitive(run, locates ? DType::int64 : values.dtype(), segments.count(),
                     {items, as_input(segments)}, Role::fold, static_cast<Index>(kind));
  };
  const Index width = segments.is_uniform() ? segments.width().known_or(0) : 0;
  if (width == 1 && !locates && !items.is_uniform()) return items;
  if (locates || width < 2 || width > longest_unrolled || segments.count().is(1))
    return by_kernel();
  return Recording::spell(by_kernel,
                          [&] { return unrolled(kind, items, segments.starts(), width, 1); });
}

Column column_sums(const Column& values, Index matrices, Index rows, Index columns) {
  const Index count = matrices * columns;
  if (columns == 1) return fold(abi::Fold::sum, values, Segments::uniform(matrices, rows));
  const Segments results = Segments::uniform(matrices, columns);
  const auto tops = [&] { return results.positions_from(iota(matrices) * (rows * columns)); };
  if (rows <= longest_unrolled) return unrolled(abi::Fold::sum, values, tops(), rows, columns);
  // The kernel gives each column to one thread, so tall matrices are transposed instead.
  constexpr Index tallest = 2048;
  if (rows > tallest) {
    const Segments lists = Segments::uniform(count, rows);
    return fold(abi::Fold::sum, gather(values, lists.spread(tops()) + lists.ranks() * columns),
                lists);
  }
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    evaluator.buffer(input(node, 0));
    return run_column_sums(evaluator, std::array{&node})[0];
  };
  return primitive(run, values.dtype(), count, {fill(values, count * rows)}, Role::column_sums,
                   columns);
}

Column accumulate(abi::Fold kind, const Column& values, const Segments& segments) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    const abi::Segments lists = resolve(evaluator, input(node, 1), evaluator.resolve(node.size),
                                        evaluator.resolve(size_from(input(node, 2))));
    Buffer results = evaluator.allocate(node);
    evaluator.prepare(input(node, 0));
    const void* items = evaluator.address_if_stored(input(node, 0));
    if (items == nullptr) {
      evaluator.write(input(node, 0), {}, results);
      items = results.data();
    }
    evaluator.launch(
        node, abi::Accumulate{lists, static_cast<abi::Fold>(node.bits), abi::lane_of(node.dtype),
                              nullptr, items, results.data()});
    return results;
  };
  return primitive(run, values.dtype(), segments.total(),
                   {fill(values, segments.total()), as_input(segments), segments.count()},
                   Role::accumulate, static_cast<Index>(kind));
}

Column first_items(const Segments& segments) {
  if (segments.is_uniform()) return equal(segments.ranks(), 0);
  return scatter(truth(true), where(segments.counts() > 0, segments.starts(), -1),
                 segments.total());
}

Column sort_order(const Column& keys, const Segments& segments) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    const Column lists = input(node, 1);
    const Index items = evaluator.resolve(node.size);
    abi::Sort job{};
    job.longest = evaluator.resolve(size_from(input(node, 2)));
    job.segments =
        resolve(evaluator, lists, items,
                lists.is_uniform() ? items / job.longest : evaluator.resolve(lists.size()) - 1);
    job.lane = abi::lane_of(input(node, 0).dtype());
    job.keys = evaluator.buffer(input(node, 0)).data();
    Buffer order = allocate_positions(evaluator, node, items);
    job.order = as_positions(order);
    evaluator.launch(node, job);
    return order;
  };
  return primitive(run, DType::int64, segments.total(),
                   {keys, as_input(segments), segments.longest()}, Role::distinct_positions);
}

Column tally(const Column& bins, const Size& count, const Column& weights) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    const bool weighted = node.inputs.size() > 1;
    const double* amounts = weighted ? evaluator.buffer(input(node, 1)).data<double>() : nullptr;
    Buffer totals = zeros(evaluator, node);
    evaluator.launch(node, abi::Histogram{evaluator.resolve(input(node, 0).size()), totals.size,
                                          amounts, totals.data(), evaluator.stage(input(node, 0))});
    return totals;
  };
  return primitive(run, weights ? DType::float64 : DType::int64, count, {bins, weights},
                   Role::tally);
}

Column scatter(const Column& values, const Column& positions, const Size& size) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    Buffer result = zeros(evaluator, node);
    evaluator.write(input(node, 0), input(node, 1), result);
    return result;
  };
  return primitive(run, values.dtype(), size, {fill(values, positions.size()), positions});
}

Column duplicate(const Column& column) {
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    Buffer result = evaluator.allocate(node);
    evaluator.write(input(node, 0), {}, result);
    return result;
  };
  return Column(make_unique_node({.kind = Node::Kind::primitive,
                                  .dtype = column.dtype(),
                                  .size = column.size(),
                                  .primitive = run,
                                  .role = Role::duplicate},
                                 {column.node()}));
}

Column concatenate(std::span<const Column> parts) {
  std::vector<NodePtr> nodes;
  Size total = 0;
  for (const Column& part : parts) {
    if (part.size().is(0)) continue;
    nodes.push_back(part.node());
    total = total + part.size();
  }
  if (nodes.size() <= 1) return nodes.empty() ? parts[0] : Column(nodes[0]);
  if (nodes.size() == 2) {
    // An expression, so that a later selection reads only what it keeps and nothing is copied.
    const Column first(nodes[0]);
    const Column position = iota(total);
    return where(position < first.size(), slice(first, 0, total),
                 gather(Column(nodes[1]), position - first.size()));
  }
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    Buffer result = evaluator.allocate(node);
    Index first = 0;
    for (const NodePtr& part : node.inputs) {
      const Index count = evaluator.resolve(part->size);
      if (count > 0) evaluator.write(Column(part), {}, result.part(first, count));
      first += count;
    }
    return result;
  };
  return Column(make_node({.kind = Node::Kind::primitive,
                           .dtype = parts[0].dtype(),
                           .size = total,
                           .primitive = run,
                           .role = Role::concatenate},
                          nodes));
}

Column imported(const Column& model, std::shared_ptr<const Target> source, std::size_t number) {
  // The array's verdict has made this worker wait until the other has issued its work.
  const Primitive run = [](Evaluator& evaluator, const Node& node) {
    const auto* target = static_cast<const Target*>(node.payload.get());
    const Buffer& buffer = target->buffers[static_cast<std::size_t>(node.bits)];
    Launcher& launcher = evaluator.launcher();
    launcher.origin = node.origin;
    if (target->delivery == Target::Delivery::on_device) {
      launcher.queue().wait_for(*target->fence);
      return launcher.stream().mailbox->borrow(buffer);
    }
    // The fence needs nothing more of the other worker, which may be waiting for this one.
    launcher.wait(*target->fence);
    return launcher.upload(buffer);
  };
  const NodePtr node = make_unique_node({.kind = Node::Kind::primitive,
                                         .dtype = model.dtype(),
                                         .size = model.size(),
                                         .bits = static_cast<Index>(number),
                                         .primitive = run},
                                        {});
  node->payload = std::move(source);
  return Column(node);
}

}  // namespace serrate::detail

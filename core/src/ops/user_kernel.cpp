// A user's kernel is a primitive that fills one block of bytes: its fault, and then its results.
#include <algorithm>
#include <bit>
#include <utility>

#include "array/operation.hpp"
#include "device/process.hpp"
#include "graph/primitives.hpp"
#include "layout/describe.hpp"
#include "ops/binning.hpp"
#include "ops/fields.hpp"
#include "serrate/kernel_seam.hpp"
#include "support/access.hpp"

namespace serrate::kernel::seam {
namespace {

using namespace detail;

constexpr Index alignment = 256;
constexpr Index fault_words = Index{2} * Fault::pieces;

/// Lists the columns through which a kernel reads `layout` as `wanted`.
void list_inputs(const Layout& layout, const Type& wanted, const std::string& path,
                 std::vector<NodePtr>& columns) {
  const auto [content, valid] = unwrap(layout);
  const auto refuse = [&](std::string hint = {}) {
    fail(ErrorKind::type,
         text("the kernel reads ", path, " as ", to_string(wanted), ", and it is ",
              brief_type(layout)),
         std::move(hint));
  };
  if (wanted.kind == Type::Kind::option) {
    columns.push_back(fill(both(valid, truth(true)), layout.length()).node());
    return list_inputs(content, wanted.contents[0], path, columns);
  }
  if (valid && valid.constant() != 1) refuse("declare it as kernel::Maybe, or use fill_none");
  if (wanted.kind == Type::Kind::number) {
    const Leaf* leaf = content.as<Leaf>();
    if (leaf == nullptr) refuse();
    if (!leaf->is_unknown && promote(leaf->values.dtype(), wanted.dtype) != wanted.dtype)
      refuse("convert it with values_astype");
    columns.push_back(cast(leaf->values, wanted.dtype).node());
  } else if (wanted.kind == Type::Kind::list) {
    const List* list = content.as<List>();
    if (list == nullptr) refuse();
    columns.push_back(list->segments.offsets().node());
    list_inputs(list->content, wanted.contents[0], path + "[i]", columns);
  } else {
    const Record* record = content.as<Record>();
    if (record == nullptr) refuse();
    for (std::size_t i = 0; i < wanted.fields.size(); ++i) {
      const std::string& field = wanted.fields[i];
      list_inputs(record->field(field_number(*record, field)), wanted.contents[i],
                  text(path, ".", field), columns);
    }
  }
}

/// Calls `column` for each output in turn, and makes a layout of what it gives.
Layout assemble(const Type& type, const Size& length, const std::function<Column(DType)>& column) {
  if (type.kind == Type::Kind::number) return make_leaf(column(type.dtype));
  if (type.kind == Type::Kind::option) {
    const Column valid = column(DType::boolean);
    return make_option(valid, assemble(type.contents[0], length, column));
  }
  std::vector<Layout> fields;
  for (const Type& field : type.contents) fields.push_back(assemble(field, length, column));
  return make_record({type.fields}, std::move(fields), length);
}

ErrorFacts explain_fault(Probe& at, std::span<const Column> words) {
  const auto number = [&](Index first) {
    std::uint64_t bits = 0;
    for (int piece = 0; piece < Fault::pieces; ++piece) {
      const auto word = static_cast<std::uint64_t>(at(words[first + piece]));
      bits |= word % (1U << Fault::piece_bits) << (piece * Fault::piece_bits);
    }
    return static_cast<Index>(bits);
  };
  const Index row = at(words[0]) >> Fault::piece_bits;
  const Index length = number(Fault::pieces);
  if (length == Fault::exception)
    return {.cause = text("the kernel threw an exception in row ", row, " or soon after"),
            .list = row};
  if (length == Fault::missing_value)
    return {.cause = text("the kernel used a missing value in row ", row), .list = row};
  const Index index = number(0);
  if (length == Fault::other_length) {
    return {.cause = text("the kernel gave row ", row, " another number of items, ", index,
                          ", when it ran again"),
            .list = row,
            .value = index,
            .hint = "it runs once to count and once to fill, and must do the same each time"};
  }
  return {.kind = ErrorKind::index,
          .cause = text("index ", index, " is out of range for a list in row ", row, ", which has ",
                        counted(length, "element")),
          .list = row,
          .value = index};
}

Layout rows_of(const Operation& operation) {
  const List* rows = as_lists(operation[0]);
  if (rows == nullptr)
    fail(ErrorKind::type, text("a kernel needs an array of rows, not ", brief_type(operation[0])));
  return rows->content;
}

/// The `length` results of one run over `rows`. `table`, if there is one, is its last input.
Layout add_run(const Layout& rows, const Type& row, const Type& result, const Size& length,
               std::function<void(Session&)> run, const Column& table = {}) {
  std::vector<NodePtr> inputs{Column(rows.length()).node()};
  Size bytes = alignment;
  assemble(result, length, [&](DType dtype) {
    inputs.push_back(Column(bytes).node());
    bytes = bytes + (floor_divide(length * item_size(dtype), alignment) + 1) * alignment;
    return fill(constant(0, dtype), length);
  });
  auto kernel = std::make_shared<UserKernel>(UserKernel{std::move(run), inputs.size() - 1});
  list_inputs(rows, row, "row", inputs);
  if (table) inputs.push_back(table.node());
  const Column block(make_unique_node({.kind = Node::Kind::primitive,
                                       .primitive = Primitive::user_kernel,
                                       .dtype = DType::uint8,
                                       .size = bytes},
                                      inputs, std::move(kernel)));

  const Column fault = part_of(block, 0, DType::int64, fault_words);
  std::vector<Column> words;
  for (Index i = 0; i < fault_words; ++i) words.push_back(element(fault, i));
  require(differs(words[0], INT64_MAX), [=](Probe& at) { return explain_fault(at, words); });
  auto start = inputs.begin();
  return assemble(result, length, [&](DType dtype) {
    return part_of(block, size_from(Column(*++start)), dtype, length);
  });
}

Array evaluated(Array results) {
  evaluate(results);
  return results;
}

}  // namespace

void* native_stream(Device device) {
  const abi::Interop* interop = StreamState::current(device)->queue()->interop();
  return interop != nullptr ? std::bit_cast<void*>(interop->native_stream()) : nullptr;
}

Array start(const Array& array, const Signature& signature, std::function<void(Session&)> run,
            CallSite where) {
  const Operation operation(signature.name, where, array);
  const Layout rows = rows_of(operation);
  const Layout results = add_run(rows, signature.row, signature.result,
                                 signature.reduces ? Size(1) : rows.length(), std::move(run));
  return evaluated(operation.finish(signature.reduces ? results : as_array(results)));
}

Array start_lists(const Array& array, const Signature& signature,
                  std::function<void(Session&, const Index*)> run, CallSite where) {
  const Operation operation(signature.name, where, array);
  const Layout rows = rows_of(operation);
  const auto shared = std::make_shared<const decltype(run)>(std::move(run));
  const Layout counts =
      add_run(rows, signature.row, {.kind = Type::Kind::number, .dtype = DType::int64},
              rows.length(), [shared](Session& session) { (*shared)(session, nullptr); });
  const Segments lists = Segments::from_counts(counts.as<Leaf>()->values);
  const auto fill_lists = [shared](Session& session) {
    (*shared)(session, static_cast<const Index*>(session.inputs.back()));
  };
  const Layout items =
      add_run(rows, signature.row, signature.result, lists.total(), fill_lists, lists.offsets());
  return evaluated(operation.finish(as_array(make_list(lists, items))));
}

Histogram start_histogram(const Array& array, const Signature& signature, const Bins& bins,
                          std::function<void(Session&, const double*)> run, CallSite where) {
  Operation operation(signature.name, where, array);
  operation.lineage().summarize();
  const Layout rows = rows_of(operation);
  if (bins.time_type) fail(ErrorKind::type, "a kernel fills numbers, and the bins are of time");
  if (!bins.range && bins.edges.empty()) {
    fail(ErrorKind::value, "a kernel's histogram cannot take its range from the data",
         "give the bins a range or edges");
  }
  const Column nothing = fill(constant(0, DType::float64), 0);
  const Column edges = bin_numbers(bins, nothing, {}, DType::float64).edges;
  auto fill_bins = [kernel = std::move(run)](Session& session) {
    kernel(session, static_cast<const double*>(session.inputs.back()));
  };
  const Layout counts = add_run(rows, signature.row, signature.result, bins.count,
                                std::move(fill_bins), cast(edges, DType::float64));
  Histogram result{operation.finish(as_array(counts)),
                   operation.finish(as_array(make_leaf(edges)))};
  Access::state(result.edges)->is_edges = true;
  evaluate(result.counts, result.edges);
  return result;
}

void finish_all() noexcept {
  try {
    require_running();
    // One stream may be the last to let go of another's memory, which takes a second round.
    for (int round = 0; round < 2; ++round) {
      DeviceMemory::reclaim_everywhere();
      StreamState::drain_all();
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // serrate has shut down, or this is a fork: no work is left.
  }
}

}  // namespace serrate::kernel::seam

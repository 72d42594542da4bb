#include <cerrno>
#include <new>

#include "graph/primitives.hpp"
#include "interchange/arrow_c.hpp"
#include "interchange/foreign.hpp"
#include "serrate/arrow.hpp"

namespace serrate {
namespace {

using namespace detail;

/// One node as Arrow will see it.
struct Plan {
  std::string format;
  Index length = 0;
  /// Each buffer's number among the exported columns, or none for an absent bitmap.
  std::vector<std::optional<std::size_t>> buffers{std::nullopt};
  std::vector<Plan> children{};
  std::string name{};
  bool is_nullable = false;
  std::vector<std::pair<std::string_view, std::string>> metadata{};
};

class Planner {
 public:
  explicit Planner(const ArrowOptions& options) : options_(options) {}

  std::vector<Column> columns;

  Plan plan(const Layout& layout, int depth = 0) {
    if (depth > max_arrow_depth)
      fail(ErrorKind::value,
           text("Arrow cannot hold a type nested more than ", max_arrow_depth, " deep"));
    const auto [content, valid] = unwrap(layout);
    Plan node = content.as<Leaf>() != nullptr   ? leaf(*content.as<Leaf>())
                : content.as<List>() != nullptr ? list(*content.as<List>(), depth)
                                                : record(*content.as<Record>(), depth);
    node.length = layout.length().resolved();
    node.is_nullable = valid || node.format == "n";
    if (node.format == "n") {
      if (!valid) node.metadata.emplace_back(unknown_key, "true");
    } else if (valid && valid.constant() != 1) {
      node.buffers[0] = add(pack_bits(valid));
    }
    return node;
  }

 private:
  std::size_t add(const Column& column) {
    columns.push_back(column);
    return columns.size() - 1;
  }

  Plan leaf(const Leaf& leaf) {
    if (leaf.is_unknown) return {.format = "n", .buffers = {}};
    const DType dtype = leaf.values.dtype();
    Plan node{{arrow_number_formats[static_cast<std::size_t>(dtype)]}};
    node.buffers.emplace_back(add(dtype == DType::boolean ? pack_bits(leaf.values) : leaf.values));
    return node;
  }

  Plan list(const List& list, int depth) {
    const Segments& segments = list.segments;
    Plan node;
    if (list.is_regular()) {
      node.format = text("+w:", segments.width().resolved());
    } else {
      const bool is_string = list.flavor == Flavor::string;
      const bool wants_32 = !list.is_text() ? options_.list_to32
                            : is_string     ? options_.string_to32
                                            : options_.bytestring_to32;
      const bool is_32 = wants_32 && segments.total().resolved() <= INT32_MAX;
      node.format = !list.is_text() ? (is_32 ? "+l" : "+L")
                    : is_string     ? (is_32 ? "u" : "U")
                                    : (is_32 ? "z" : "Z");
      node.buffers.emplace_back(add(cast(segments.offsets(), is_32 ? DType::int32 : DType::int64)));
    }
    if (list.is_text()) {
      node.buffers.emplace_back(add(list.content.as<Leaf>()->values));
    } else {
      node.children.emplace_back(plan(list.content, depth + 1)).name = "item";
    }
    return node;
  }

  Plan record(const Record& record, int depth) {
    const Schema& schema = record.schema();
    Plan node{"+s"};
    for (std::size_t i = 0; i < record.size(); ++i) {
      Plan& field = node.children.emplace_back(plan(record.field(i), depth + 1));
      field.name = schema.fields[i];
      if (field.name.find('\0') != std::string::npos)
        fail(ErrorKind::value, text("Arrow cannot hold the field name ", in_quotes(field.name)));
      if (schema.is_tuple) field.metadata.emplace_back(in_tuple_key, "true");
      if (!schema.name.empty()) field.metadata.emplace_back(record_name_key, schema.name);
    }
    return node;
  }

  ArrowOptions options_;
};

/// Anything but plain records becomes one column without a name.
Plan as_table(Plan plan) {
  const bool looks_wrapped = plan.children.size() == 1 && plan.children[0].name.empty();
  if (plan.format == "+s" && !plan.is_nullable && !looks_wrapped) return plan;
  Plan table{"+s", plan.length};
  table.children.push_back(std::move(plan));
  return table;
}

/// An array that has been computed, from which any number of C structures can be made.
struct Export {
  Plan plan;
  std::shared_ptr<const std::vector<Buffer>> memory;
  Device device;
};

Export prepare(const Array& array, const ArrowOptions& options, CallSite where) {
  const Operation operation("to_arrow", where, array);
  Planner planner(options);
  Plan plan = planner.plan(computed_items(operation, "to_arrow", where));
  return {options.as_table ? as_table(std::move(plan)) : std::move(plan),
          lend(operation, planner.columns, "to_arrow", where), array.device()};
}

/// What one C structure points to. Its children own theirs, since a consumer may move them out.
template <class Struct>
struct Storage {
  std::vector<Owned<Struct>> children;
  std::vector<Struct*> pointers;
  std::string format;
  std::string name;
  std::string metadata;
  std::vector<const void*> buffers;
  std::shared_ptr<const void> memory;

  template <class Write>
  void add_children(const Plan& plan, const Write& write) {
    children.resize(plan.children.size());
    for (std::size_t i = 0; i < children.size(); ++i)
      write(plan.children[i], pointers.emplace_back(children[i].get()));
  }
};

template <class Held, class Struct>
void release(Struct* self) {
  delete static_cast<Held*>(self->private_data);
  self->release = nullptr;
}

std::string encode_metadata(const Plan& plan) {
  std::string bytes;
  const auto add_size = [&](std::size_t size) {
    const auto narrow = static_cast<std::int32_t>(size);
    bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  };
  add_size(plan.metadata.size());
  for (const auto& [key, value] : plan.metadata) {
    for (const std::string_view part : {key, std::string_view(value)}) {
      add_size(part.size());
      bytes += part;
    }
  }
  return bytes;
}

void write_schema(const Plan& plan, ArrowSchema* out) {
  auto held = std::make_unique<Storage<ArrowSchema>>();
  held->add_children(plan, &write_schema);
  held->format = plan.format;
  held->name = plan.name;
  held->metadata = encode_metadata(plan);
  *out = {.format = held->format.c_str(),
          .name = held->name.c_str(),
          .metadata = plan.metadata.empty() ? nullptr : held->metadata.data(),
          .flags = plan.is_nullable ? ARROW_FLAG_NULLABLE : 0,
          .n_children = std::ssize(plan.children),
          .children = held->pointers.data(),
          .dictionary = nullptr,
          .release = &release<Storage<ArrowSchema>>,
          .private_data = held.release()};
}

void write_node(const Export& source, const Plan& plan, ArrowArray* out) {
  auto held = std::make_unique<Storage<ArrowArray>>();
  held->add_children(plan,
                     [&](const Plan& child, ArrowArray* to) { write_node(source, child, to); });
  held->memory = source.memory;
  for (const auto& number : plan.buffers)
    held->buffers.push_back(number ? (*source.memory)[*number].data() : nullptr);
  constexpr Index not_counted = -1;
  *out = {.length = plan.length,
          .null_count = plan.buffers.empty() ? plan.length
                        : plan.buffers[0]    ? not_counted
                                             : 0,
          .offset = 0,
          .n_buffers = std::ssize(plan.buffers),
          .n_children = std::ssize(plan.children),
          .buffers = held->buffers.data(),
          .children = held->pointers.data(),
          .dictionary = nullptr,
          .release = &release<Storage<ArrowArray>>,
          .private_data = held.release()};
}

void write_array(const Export& source, ArrowArray* out) { write_node(source, source.plan, out); }

/// The data is ready, so there is no event to wait for.
void write_array(const Export& source, ArrowDeviceArray* out) {
  const Device device = source.device;
  *out = {{}, device == Device() ? -1 : device.index(), code_of(device), nullptr, {}};
  write_array(source, &out->array);
}

template <class Batch>
void write_pair(const Export& source, ArrowSchema* schema, Batch* array) {
  Owned<ArrowSchema> written;
  write_schema(source.plan, written.get());
  write_array(source, array);
  *schema = written.release();
}

/// A stream of one batch.
template <class Batch, class Stream>
void write_stream(const Export& source, Stream* out) {
  struct Held {
    Plan plan;
    Owned<Batch> batch{};
  };
  auto held = std::make_unique<Held>(source.plan);
  write_array(source, held->batch.get());
  out->get_schema = [](Stream* self, ArrowSchema* schema) {
    try {
      write_schema(static_cast<Held*>(self->private_data)->plan, schema);
    } catch (const std::bad_alloc&) {
      return ENOMEM;
    }
    return 0;
  };
  out->get_next = [](Stream* self, Batch* batch) {
    *batch = static_cast<Held*>(self->private_data)->batch.release();
    return 0;
  };
  out->get_last_error = [](Stream*) -> const char* { return nullptr; };
  out->release = &release<Held>;
  out->private_data = held.release();
}

}  // namespace

void to_arrow(const Array& array, ArrowSchema* schema, ArrowArray* out, const ArrowOptions& options,
              CallSite where) {
  write_pair(prepare(to_backend(array, Device(), where), options, where), schema, out);
}

void to_arrow(const Array& array, ArrowSchema* schema, ArrowDeviceArray* out,
              const ArrowOptions& options, CallSite where) {
  write_pair(prepare(array, options, where), schema, out);
}

void to_arrow(const Array& array, ArrowArrayStream* out, const ArrowOptions& options,
              CallSite where) {
  write_stream<ArrowArray>(prepare(to_backend(array, Device(), where), options, where), out);
}

void to_arrow(const Array& array, ArrowDeviceArrayStream* out, const ArrowOptions& options,
              CallSite where) {
  write_stream<ArrowDeviceArray>(prepare(array, options, where), out);
  out->device_type = code_of(array.device());
}

}  // namespace serrate

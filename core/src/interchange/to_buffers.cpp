#include <algorithm>

#include "array/operation.hpp"
#include "interchange/foreign.hpp"
#include "serrate/buffers.hpp"

namespace serrate {
namespace {

using namespace detail;

/// Whether items of unknown type fill the places of missing ones, which no mask can describe.
bool has_placeholders(const Layout& layout) {
  if (const Leaf* leaf = layout.as<Leaf>()) return leaf->is_unknown && !layout.length().is(0);
  if (const List* list = layout.as<List>()) return has_placeholders(list->content);
  const Record* record = layout.as<Record>();
  return record != nullptr && std::ranges::any_of(record->table->columns, &has_placeholders);
}

std::string parameter(std::string_view name, std::string_view value) {
  return value.empty() ? "" : text(R"(,"parameters":{")", name, R"(":)", in_quotes(value), "}");
}

class FormWriter {
 public:
  std::map<std::string, Column> container;

  /// `characters` is the kind of array that the bytes of a string are.
  std::string write(const Layout& layout, std::string_view characters = {}) {
    const std::string key = text("node", nodes_++);
    const std::string members = layout.as<Leaf>() != nullptr     ? leaf(layout, key)
                                : layout.as<List>() != nullptr   ? list(*layout.as<List>(), key)
                                : layout.as<Option>() != nullptr ? option(layout, key)
                                                                 : record(*layout.as<Record>());
    return text(R"({"class":)", members, parameter("__array__", characters), R"(,"form_key":")",
                key, R"("})");
  }

 private:
  std::string leaf(const Layout& layout, const std::string& key) {
    const auto& [values, is_unknown] = *layout.as<Leaf>();
    if (is_unknown) return R"("EmptyArray")";
    container[key + "-data"] = values;
    return text(R"("NumpyArray","primitive":")", to_string(values.dtype()), "\"");
  }

  std::string list(const List& list, const std::string& key) {
    const Segments& segments = list.segments;
    const Index width = segments.width().resolved();
    if (list.is_regular())
      return text(R"("RegularArray","size":)", width, R"(,"content":)", write(list.content));
    container[key + "-offsets"] = segments.offsets();
    const std::string head = R"("ListOffsetArray","offsets":"i64","content":)";
    if (!list.is_text()) return head + write(list.content);
    const bool is_string = list.flavor == Flavor::string;
    return head + write(list.content, is_string ? "char" : "byte") +
           parameter("__array__", is_string ? "string" : "bytestring");
  }

  std::string option(const Layout& layout, const std::string& key) {
    const auto& [valid, content] = *layout.as<Option>();
    const Index length = layout.length().resolved();
    std::string head = R"("UnmaskedArray")";
    if (has_placeholders(content)) {
      head = R"("IndexedOptionArray","index":"i64")";
      container[key + "-index"] = fill(-1, length);
    } else if (valid.constant() != 1) {
      head = R"("ByteMaskedArray","mask":"i8","valid_when":true)";
      container[key + "-mask"] = valid;
    }
    return text(head, R"(,"content":)", write(content));
  }

  std::string record(const Record& record) {
    const Schema& schema = record.schema();
    std::string names;
    std::string contents;
    for (std::size_t i = 0; i < record.size(); ++i) {
      names += text(i > 0 ? "," : "", in_quotes(schema.fields[i]));
      contents += text(i > 0 ? "," : "", write(record.table->columns[i]));
    }
    return text(R"("RecordArray","fields":)", schema.is_tuple ? "null" : text("[", names, "]"),
                R"(,"contents":[)", contents, "]", parameter("__record__", schema.name));
  }

  int nodes_ = 0;
};

}  // namespace

BufferArrays to_buffer_arrays(const Array& array, CallSite where) {
  const Operation operation("to_buffers", where, array);
  const Layout items = computed_items(operation, "to_buffers", where);
  FormWriter writer;
  BufferArrays buffers{writer.write(items), items.length().resolved(), {}};
  for (const auto& [key, column] : writer.container)
    buffers.container.emplace(key, operation.finish(as_array(make_leaf(column))));
  return buffers;
}

Buffers to_buffers(const Array& array, CallSite where) {
  const Array on_host = to_backend(array, Device(), where);
  BufferArrays parts = to_buffer_arrays(on_host, where);
  Buffers buffers{std::move(parts.form), parts.length, {}};
  for (const auto& [key, buffer] : parts.container) {
    Dense& dense = buffers.container[key] = to_dense(buffer, where);
    if (key.ends_with("-mask")) dense.dtype = DType::int8;
  }
  return buffers;
}

std::string validity_error(const Array& array, CallSite where) {
  try {
    evaluate(array).wait(where);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace serrate

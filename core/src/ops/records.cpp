#include "serrate/records.hpp"

#include "layout/broadcast.hpp"
#include "layout/describe.hpp"
#include "ops/fields.hpp"
#include "ops/operation.hpp"

namespace serrate {
namespace {

using namespace detail;

/// A field that is replaced moves to the end, as in Awkward Array, but a tuple's slot stays.
Layout set_field(const Record& record, const Size& length, const std::string& name,
                 const Layout& value) {
  Schema schema = record.schema();
  std::vector<Layout> fields = record.fields();
  const std::optional<std::size_t> old = schema.find(name);
  if (old && schema.is_tuple) {
    fields[*old] = value;
    return make_record(std::move(schema), std::move(fields), length);
  }
  if (old) {
    schema.fields.erase(schema.fields.begin() + static_cast<Index>(*old));
    fields.erase(fields.begin() + static_cast<Index>(*old));
  }
  schema.is_tuple = schema.is_tuple && name == text(fields.size());
  schema.fields.push_back(name);
  fields.push_back(value);
  return make_record(std::move(schema), std::move(fields), length);
}

Layout set_path(const Layout& base, const Layout& value, std::span<const std::string> path) {
  if (innermost(base).as<Record>() == nullptr) {
    fail(ErrorKind::value, text("there are no records in ", brief_type(base), " to take a field"));
  }
  const Layout field =
      path.size() > 1 ? set_path(project(base, path[0]), value, path.subspan(1)) : value;
  return broadcast(
      std::array{base, field}, Align::left, [&](const Level& level) -> std::optional<Layout> {
        const Record* record = level.inputs[0].as<Record>();
        if (record == nullptr) return std::nullopt;
        return set_field(*record, level.length(), path.empty() ? text(record->size()) : path[0],
                         level.inputs[1]);
      });
}

}  // namespace

Array zip(const Columns& columns, const ZipOptions& options, CallSite where) {
  const Operation operation("zip", where, columns.values);
  if (columns.values.empty()) fail(ErrorKind::value, "there must be at least one array to zip");
  if (options.depth_limit && *options.depth_limit < 1)
    fail(ErrorKind::value, "depth_limit must be at least 1");
  const Schema schema = schema_for(columns.names, columns.values.size(), options.with_name);
  const Align align = options.right_broadcast ? Align::numpy : Align::left;
  return operation.finish(
      broadcast(operation.layouts(), align, [&](const Level& level) -> std::optional<Layout> {
        if (level.depth != options.depth_limit && !level.is_innermost()) return std::nullopt;
        if (options.optiontype_outside_record && level.has_options()) return std::nullopt;
        return make_record(schema, {level.inputs.begin(), level.inputs.end()}, level.length());
      }));
}

std::vector<Array> unzip(const Array& array, CallSite where) {
  const Operation operation("unzip", where, array);
  if (innermost(operation[0]).as<Record>() == nullptr) return {array};
  std::vector<Array> fields;
  for (const std::string& name : field_names(operation[0])) {
    fields.push_back(operation.finish(project(operation[0], name)));
  }
  return fields;
}

Array with_nested_field(const Array& array, const Operand& value,
                        const std::vector<std::string>& path, CallSite where) {
  const Operation operation("with_field", where, std::array{Operand(array), value});
  return operation.finish(set_path(operation[0], operation[1], path));
}

Array with_field(const Array& array, const Operand& value, const std::string& name,
                 CallSite where) {
  return with_nested_field(array, value, {name}, where);
}

}  // namespace serrate

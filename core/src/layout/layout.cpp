#include "layout/layout.hpp"

#include <algorithm>

#include "layout/take.hpp"

namespace serrate::detail {

Layout::Shared::Shared(std::variant<Leaf, List, Record, Option> node, Size items)
    : kind(std::move(node)), length(std::move(items)) {
  if (const List* list = std::get_if<List>(&kind)) {
    has_lists = true;
    min_depth = list->is_text() ? 0 : list->content.min_depth() + 1;
    max_depth = list->is_text() ? 0 : list->content.max_depth() + 1;
  } else if (const Option* option = std::get_if<Option>(&kind)) {
    has_lists = option->content.has_lists();
    min_depth = option->content.min_depth();
    max_depth = option->content.max_depth();
  } else if (const Record* record = std::get_if<Record>(&kind)) {
    has_lists = record->table->has_lists;
    min_depth = record->table->min_depth;
    max_depth = record->table->max_depth;
  }
}

Schema Schema::tuple(std::size_t size, std::string name) {
  Schema schema{{}, true, std::move(name)};
  for (std::size_t i = 0; i < size; ++i) schema.fields.push_back(std::to_string(i));
  return schema;
}

std::optional<std::size_t> Schema::find(std::string_view field) const {
  const auto found = std::ranges::find(fields, field);
  return found != fields.end() ? std::optional<std::size_t>(found - fields.begin()) : std::nullopt;
}

Layout Record::field(std::size_t number) const {
  const Layout& column = table->columns[number];
  return index ? take(column, index, live) : column;
}

std::vector<Layout> Record::fields() const {
  std::vector<Layout> all;
  for (std::size_t i = 0; i < size(); ++i) all.push_back(field(i));
  return all;
}

Layout make_leaf(Column values) {
  values = fill(values, 1);
  return {Leaf{values}, values.size()};
}

Layout make_unknown(const Size& length) {
  return {Leaf{fill(constant(0, DType::float64), length), true}, length};
}

Layout make_list(Segments segments, Layout content, Flavor flavor) {
  const Size count = segments.count();
  return {List{std::move(segments), std::move(content), flavor}, count};
}

Layout make_regular(const Size& count, const Size& width, Layout content) {
  return make_list(Segments::uniform(count, width), std::move(content), Flavor::regular);
}

Layout make_record(Schema schema, std::vector<Layout> fields, const Size& length) {
  Record::Table table{std::move(schema), std::move(fields)};
  table.min_depth = table.columns.empty() ? 0 : INT32_MAX;
  for (const Layout& column : table.columns) {
    table.has_lists = table.has_lists || column.has_lists();
    table.min_depth = std::min(table.min_depth, column.min_depth());
    table.max_depth = std::max(table.max_depth, column.max_depth());
  }
  return {Record{std::make_shared<const Record::Table>(std::move(table))}, length};
}

Layout make_option(const Column& valid, const Layout& content) {
  if (!valid) return content;
  const Unwrapped inner = unwrap(content);
  return {Option{both(fill(valid, content.length()), inner.valid), inner.content},
          content.length()};
}

Unwrapped unwrap(const Layout& layout) {
  const Option* option = layout.as<Option>();
  return option != nullptr ? Unwrapped{option->content, option->valid} : Unwrapped{layout, {}};
}

}  // namespace serrate::detail

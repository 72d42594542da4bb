#include "layout/describe.hpp"

namespace serrate::detail {
namespace {

using Kind = Type::Kind;

/// `budget` is the number of fields still to be described.
Type describe(const Layout& layout, bool resolved, Index& budget) {
  if (const Leaf* leaf = layout.as<Leaf>()) {
    return {leaf->is_unknown ? Kind::unknown : Kind::number, leaf->values.dtype()};
  }
  if (const Option* option = layout.as<Option>()) {
    return {.kind = Kind::option, .contents = {describe(option->content, resolved, budget)}};
  }
  if (const List* list = layout.as<List>()) {
    if (list->is_text()) return {list->flavor == Flavor::string ? Kind::string : Kind::bytes};
    Type type{.kind = list->is_regular() ? Kind::regular : Kind::list};
    type.contents.push_back(describe(list->content, resolved, budget));
    const Size& width = list->segments.width();
    if (list->is_regular() && (resolved || width.is_known())) type.size = width.resolved();
    return type;
  }
  const Record& record = *layout.as<Record>();
  Type type{
      .kind = Kind::record, .is_tuple = record.schema().is_tuple, .name = record.schema().name};
  for (std::size_t i = 0; i < record.size() && budget-- > 0; ++i) {
    type.fields.push_back(record.schema().fields[i]);
    type.contents.push_back(describe(record.table->columns[i], resolved, budget));
  }
  return type;
}

void add_sizes(const Layout& layout, std::vector<Size>& sizes) {
  if (const Option* option = layout.as<Option>()) add_sizes(option->content, sizes);
  if (const List* list = layout.as<List>()) {
    if (list->is_regular()) sizes.push_back(list->segments.width());
    add_sizes(list->content, sizes);
  }
  if (const Record* record = layout.as<Record>()) {
    for (const Layout& field : record->table->columns) add_sizes(field, sizes);
  }
}

}  // namespace

Type type_of(const Layout& layout, bool resolved) {
  Index budget = INT64_MAX;
  return describe(layout, resolved, budget);
}

std::string brief_type(const Layout& layout) {
  // More fields than fit the width are described, so a type that is cut always ends in dots.
  constexpr std::size_t width = 96;
  Index budget = 24;
  const std::string whole = to_string(describe(layout, false, budget));
  std::size_t end = std::min(width, whole.size());
  while (end < whole.size() && (static_cast<unsigned char>(whole[end]) & 0xc0U) == 0x80U) --end;
  return end == whole.size() ? whole : whole.substr(0, end) + "...";
}

std::vector<Size> sizes_in_type(const Layout& layout) {
  std::vector<Size> sizes;
  add_sizes(layout, sizes);
  return sizes;
}

int dimensions(const Layout& layout) {
  const Option* option = layout.as<Option>();
  const List* list = as_lists(option != nullptr ? option->content : layout);
  return list != nullptr ? 1 + dimensions(list->content) : 0;
}

Layout innermost(const Layout& layout) {
  Layout content = unwrap(layout).content;
  const List* list = as_lists(content);
  return list != nullptr ? innermost(list->content) : content;
}

std::vector<std::string> field_names(const Layout& layout) {
  const Layout inner = innermost(layout);
  const Record* record = inner.as<Record>();
  return record != nullptr ? record->schema().fields : std::vector<std::string>();
}

}  // namespace serrate::detail

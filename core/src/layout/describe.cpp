#include "layout/describe.hpp"

namespace serrate::detail {
namespace {

using Kind = Type::Kind;

/// Reads a type off a layout.
struct TypeReader {
  bool resolves_sizes;
  bool has_parameters;
  /// The number of fields still to be described.
  Index budget;

  Type operator()(const Layout& layout) {
    Type type = layout.visit(
        [](const Leaf& leaf) {
          return Type{leaf.is_unknown ? Kind::unknown : Kind::number, leaf.values.dtype()};
        },
        [&](const List& list) { return of_list(list); },
        [&](const Record& record) { return of_record(record); },
        [&](const Option& option) {
          return Type{.kind = Kind::option, .contents = {(*this)(option.content)}};
        });
    if (has_parameters) type.parameters = layout.parameters();
    return type;
  }

  Type of_list(const List& list) {
    if (list.is_text()) return {list.flavor == Flavor::string ? Kind::string : Kind::bytes};
    Type type{.kind = list.is_regular() ? Kind::regular : Kind::list};
    type.contents.push_back((*this)(list.content));
    const Size& width = list.segments.width();
    if (list.is_regular() && (resolves_sizes || width.is_known())) type.size = width.resolved();
    return type;
  }

  Type of_record(const Record& record) {
    const Schema& schema = record.schema();
    Type type{.kind = Kind::record, .is_tuple = schema.is_tuple, .name = schema.name};
    for (std::size_t i = 0; i < record.size() && budget-- > 0; ++i) {
      type.fields.push_back(schema.fields[i]);
      type.contents.push_back((*this)(record.table->columns[i]));
    }
    return type;
  }
};

}  // namespace

Type type_of(const Layout& layout, bool resolved) {
  return TypeReader{
      .resolves_sizes = resolved, .has_parameters = true, .budget = INT64_MAX}(layout);
}

std::string brief_type(const Layout& layout) {
  // More fields than fit the width are described, so a type that is cut always ends in dots.
  constexpr std::size_t width = 96;
  const std::string whole =
      to_string(TypeReader{.resolves_sizes = false, .has_parameters = false, .budget = 24}(layout));
  std::size_t end = std::min(width, whole.size());
  while (end < whole.size() && (static_cast<unsigned char>(whole[end]) & 0xc0U) == 0x80U) --end;
  return end == whole.size() ? whole : whole.substr(0, end) + "...";
}

std::vector<Size> sizes_in_type(const Layout& layout) {
  std::vector<Size> sizes;
  for_each_node(layout, [&](const Layout& node) {
    const List* list = node.as<List>();
    if (list != nullptr && list->is_regular()) sizes.push_back(list->segments.width());
  });
  return sizes;
}

int dimensions(const Layout& layout) {
  const Layout* inner = wrapped_by(layout);
  return inner != nullptr ? int{layout.as<List>() != nullptr} + dimensions(*inner) : 0;
}

Layout innermost(const Layout& layout) {
  const Layout* inner = wrapped_by(layout);
  return inner != nullptr ? innermost(*inner) : layout;
}

std::vector<std::string> field_names(const Layout& layout) {
  const Layout inner = innermost(layout);
  const Record* record = inner.as<Record>();
  return record != nullptr ? record->schema().fields : std::vector<std::string>();
}

}  // namespace serrate::detail

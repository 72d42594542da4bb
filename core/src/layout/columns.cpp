#include "layout/columns.hpp"

#include <algorithm>
#include <unordered_map>

namespace serrate::detail {
namespace {

using ColumnChange = std::function<Column(const Column&)>;
using SizeChange = std::function<Size(const Size&)>;

/// The one walk from which the order of the parts follows.
Layout rebuild(const Layout& layout, const ColumnChange& column, const SizeChange& size) {
  const Size length = size(layout.length());
  if (const Leaf* leaf = layout.as<Leaf>()) {
    return {Leaf{column(leaf->values), leaf->is_unknown}, length};
  }
  if (const Option* option = layout.as<Option>()) {
    const Column& mask = option->valid;
    const Column valid = mask.constant() ? fill(truth(mask.constant() != 0), length) : column(mask);
    return {Option{valid, rebuild(option->content, column, size)}, length};
  }
  if (const List* list = layout.as<List>()) {
    const Segments& from = list->segments;
    const Segments to = from.is_uniform() ? Segments::uniform(length, size(from.width()))
                                          : Segments::from_offsets(column(from.offsets()), length,
                                                                   size(from.total()));
    return make_list(to, rebuild(list->content, column, size), list->flavor);
  }
  const Record& record = *layout.as<Record>();
  std::vector<Layout> fields;
  for (const Layout& field : record.table->columns) fields.push_back(rebuild(field, column, size));
  Record result = *make_record(record.schema(), std::move(fields), length).as<Record>();
  if (record.index) result.index = column(record.index);
  if (record.live) result.live = column(record.live);
  return {std::move(result), length};
}

template <class Visit>
void for_each_node(const Layout& layout, const Visit& visit) {
  visit(layout);
  if (const Option* option = layout.as<Option>()) for_each_node(option->content, visit);
  if (const List* list = layout.as<List>()) for_each_node(list->content, visit);
  if (const Record* record = layout.as<Record>()) {
    for (const Layout& field : record->table->columns) for_each_node(field, visit);
  }
}

bool has_deferred_records(const Layout& layout) {
  bool found = false;
  for_each_node(layout, [&](const Layout& node) {
    found = found || (node.as<Record>() != nullptr && node.as<Record>()->index);
  });
  return found;
}

}  // namespace

Layout packed(const Layout& layout) {
  if (!has_deferred_records(layout)) return layout;
  if (const Option* option = layout.as<Option>()) {
    return {Option{option->valid, packed(option->content)}, layout.length()};
  }
  if (const List* list = layout.as<List>()) {
    return make_list(list->segments, packed(list->content), list->flavor);
  }
  return map_fields(layout, &packed);
}

Layout replace_parts(const Layout& layout,
                     const std::function<Column(const Column&, std::size_t)>& column,
                     const SizeChange& size) {
  std::unordered_map<const Node*, Column> replaced;
  const auto once = [&](const Column& old) {
    const auto [entry, is_new] = replaced.try_emplace(old.node().get());
    if (is_new) entry->second = column(old, replaced.size() - 1);
    return entry->second;
  };
  return rebuild(layout, once, size);
}

void list_parts(const Layout& layout, std::vector<Column>& columns, std::vector<Size>& sizes) {
  const auto note_size = [&](const Size& size) {
    if (!size.is_known()) sizes.push_back(size);
    return size;
  };
  replace_parts(
      layout,
      [&](const Column& column, std::size_t) {
        note_size(column.size());
        return columns.emplace_back(column);
      },
      note_size);
}

bool is_resident(const Layout& layout) {
  const auto is_stored = [](const Column& column) {
    return column.node()->kind == Node::Kind::stored;
  };
  bool resident = true;
  for_each_node(layout, [&](const Layout& node) {
    resident = resident && node.length().is_known();
    if (const Leaf* leaf = node.as<Leaf>()) {
      resident = resident && is_stored(leaf->values);
    } else if (const Option* option = node.as<Option>()) {
      resident = resident && (option->valid.constant() || is_stored(option->valid));
    } else if (const List* list = node.as<List>()) {
      const Segments& segments = list->segments;
      resident =
          resident && segments.total().is_known() &&
          (segments.is_uniform() ? segments.width().is_known() : is_stored(segments.offsets()));
    } else {
      resident = resident && !node.as<Record>()->index;
    }
  });
  return resident;
}

Layout hollow(const Layout& layout) {
  std::unordered_map<const Node*, Size> sizes;
  const auto hollow_size = [&](const Size& size) {
    if (size.is_known()) return size;
    const auto [entry, is_new] = sizes.try_emplace(size.node().get());
    if (is_new)
      entry->second =
          Size(make_unique_node({.kind = Node::Kind::size, .uniform = true, .size = 1}, {}));
    return entry->second;
  };
  return replace_parts(
      layout,
      [&](const Column& column, std::size_t) {
        return Column(make_unique_node({.kind = Node::Kind::primitive,
                                        .dtype = column.dtype(),
                                        .size = hollow_size(column.size())},
                                       {}));
      },
      hollow_size);
}

void stop_sharing_values(const Layout& layout) {
  for_each_node(layout, [](const Layout& node) {
    if (const Leaf* leaf = node.as<Leaf>()) leaf->values.node()->shareable = false;
  });
}

}  // namespace serrate::detail

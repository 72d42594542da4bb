#include "layout/merge.hpp"

#include <algorithm>

#include "graph/check.hpp"
#include "graph/primitives.hpp"
#include "layout/describe.hpp"
#include "layout/parameters.hpp"
#include "layout/take.hpp"

namespace serrate::detail {
namespace {

[[noreturn]] void refuse(const Layout& a, const Layout& b) {
  fail(ErrorKind::not_implemented, text("joining ", brief_type(a), " and ", brief_type(b),
                                        " needs a union type, which serrate does not support"));
}

bool is_unknown(const Layout& layout) {
  return layout.as<Leaf>() != nullptr && layout.as<Leaf>()->is_unknown;
}

Size total_length(std::span<const Unwrapped> parts) {
  Size total = 0;
  for (const Unwrapped& part : parts) total = total + part.content.length();
  return total;
}

Layout merge_numbers(std::span<const Unwrapped> parts, const JoinColumns& join) {
  DType dtype = DType::boolean;
  for (const auto& [content, valid] : parts) {
    if (content.as<Leaf>() == nullptr) refuse(parts[0].content, content);
    dtype = promote(dtype, content.as<Leaf>()->values.dtype());
  }
  std::vector<Column> columns;
  for (const Unwrapped& part : parts)
    columns.push_back(cast(part.content.as<Leaf>()->values, dtype));
  return make_leaf(join(columns));
}

Layout merge_lists(std::span<const Unwrapped> parts) {
  const List& first = *parts[0].content.as<List>();
  bool regular = true;
  for (const auto& [content, valid] : parts) {
    const List* list = content.as<List>();
    if (list == nullptr || ((list->is_text() || first.is_text()) && list->flavor != first.flavor)) {
      refuse(parts[0].content, content);
    }
    regular = regular && list->is_regular() && list->segments.width().is(first.segments.width());
  }
  std::vector<Layout> contents;
  std::vector<Column> offsets;
  Size items = 0;
  for (const Unwrapped& part : parts) {
    const List& list = *part.content.as<List>();
    contents.push_back(list.content);
    const bool is_last = &part == &parts.back();
    if (!regular)
      offsets.push_back((is_last ? list.segments.offsets() : list.segments.starts()) + items);
    items = items + list.segments.total();
  }
  if (regular) return make_regular(total_length(parts), first.segments.width(), merge(contents));
  return make_list(Segments::from_offsets(concatenate(offsets), total_length(parts), items),
                   merge(contents), first.is_text() ? first.flavor : Flavor::var);
}

Layout merge_records(std::span<const Unwrapped> parts, const JoinColumns& join) {
  Schema schema = parts[0].content.as<Record>()->schema();
  std::vector<std::vector<Layout>> pieces(schema.fields.size());
  for (const auto& [content, valid] : parts) {
    const Record* record = content.as<Record>();
    if (record == nullptr || record->size() != pieces.size() ||
        record->schema().is_tuple != schema.is_tuple) {
      refuse(parts[0].content, content);
    }
    if (record->schema().name != schema.name) schema.name.clear();
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const std::optional<std::size_t> number = record->schema().find(schema.fields[i]);
      if (!number) refuse(parts[0].content, content);
      pieces[i].push_back(record->field(*number));
    }
  }
  std::vector<Layout> fields;
  for (const std::vector<Layout>& field : pieces) fields.push_back(merge(field, join));
  return make_record(std::move(schema), std::move(fields), total_length(parts));
}

Column merge_masks(std::span<const Unwrapped> parts, const JoinColumns& join) {
  if (std::ranges::none_of(parts,
                           [](const Unwrapped& part) { return static_cast<bool>(part.valid); }))
    return {};
  if (std::ranges::all_of(
          parts, [](const Unwrapped& part) { return !part.valid || part.valid.constant() == 1; })) {
    return truth(true);
  }
  std::vector<Column> masks;
  for (const auto& [content, valid] : parts)
    masks.push_back(valid ? valid : fill(truth(true), content.length()));
  return join(masks);
}

}  // namespace

Layout merge(std::span<const Layout> parts) { return merge(parts, &concatenate); }

Layout merge(std::span<const Layout> parts, const JoinColumns& join) {
  if (parts.size() == 1) return parts[0];
  std::vector<Unwrapped> items;
  for (const Layout& part : parts) items.push_back(unwrap(part));
  const Column valid = merge_masks(items, join);

  const auto typed = std::ranges::find_if_not(items, &is_unknown, &Unwrapped::content);
  if (typed == items.end()) return make_option(valid, make_unknown(total_length(items)));
  // Items of unknown type are all missing, so any values of the right type can stand in for them.
  const Layout model = typed->content;
  for (Unwrapped& item : items) {
    const Size length = item.content.length();
    if (is_unknown(item.content))
      item.content = take(model, fill(0, length), fill(truth(false), length));
  }

  CommonParameters common;
  for (const Unwrapped& item : items) common.add(item.content);
  const Layout merged =
      common.on(model.visit([&](const Leaf&) { return merge_numbers(items, join); },
                            [&](const List&) { return merge_lists(items); },
                            [&](const Record&) { return merge_records(items, join); },
                            [&](const Option&) -> Layout { refuse(model, model); }));
  // A regular dimension inside may have become a `var` one, which must be empty where missing.
  const bool is_changed =
      valid && merged.has_lists() && std::ranges::any_of(items, [&](const Unwrapped& item) {
        return item.valid && sizes_in_type(item.content).size() != sizes_in_type(merged).size();
      });
  return with_common_parameters<Option>(
      is_changed ? masked(merged, fill(valid, merged.length())) : make_option(valid, merged),
      parts);
}

}  // namespace serrate::detail

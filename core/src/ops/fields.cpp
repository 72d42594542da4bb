#include "ops/fields.hpp"

#include <set>

#include "array/operation.hpp"
#include "layout/describe.hpp"

namespace serrate::detail {

Layout at_records(const Layout& layout, const std::string& wanted,
                  const std::function<Layout(const Record&, const Size& length)>& change) {
  if (const Record* record = layout.as<Record>()) return change(*record, layout.length());
  if (const Option* option = layout.as<Option>()) {
    return make_option(option->valid, at_records(option->content, wanted, change));
  }
  const List* list = as_lists(layout);
  if (list == nullptr) {
    fail(ErrorKind::field,
         text("no field ", in_quotes(wanted), " in ", brief_type(layout), ", which is no record"));
  }
  return make_list(list->segments, at_records(list->content, wanted, change), list->flavor);
}

std::size_t field_number(const Record& record, const std::string& name) {
  if (const std::optional<std::size_t> number = record.schema().find(name)) return *number;
  constexpr std::size_t most_shown = 12;
  std::string known;
  for (std::size_t i = 0; i < std::min(record.size(), most_shown); ++i) {
    known += text(i == 0 ? "" : ", ", record.schema().fields[i]);
  }
  if (record.size() > most_shown) known += text(" and ", record.size() - most_shown, " more");
  fail(ErrorKind::field, text("no field ", in_quotes(name), " in records with ",
                              known.empty() ? "no fields" : "the fields ", known));
}

Layout project(const Layout& layout, const std::string& name) {
  return at_records(layout, name, [&](const Record& record, const Size&) {
    return record.field(field_number(record, name));
  });
}

Schema schema_for(const std::optional<std::vector<std::string>>& names, std::size_t count,
                  const std::string& record_name) {
  if (!names) return Schema::tuple(count, record_name);
  if (names->size() != count) {
    fail(ErrorKind::value, text("there must be ", counted(static_cast<Index>(count), "field name"),
                                ", not ", names->size()));
  }
  std::set<std::string_view> seen;
  for (const std::string& name : *names) {
    if (!seen.insert(name).second)
      fail(ErrorKind::value, text("the field ", in_quotes(name), " is named twice"));
  }
  return {*names, false, record_name};
}

}  // namespace serrate::detail

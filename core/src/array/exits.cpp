#include "array/exits.hpp"

#include "layout/columns.hpp"
#include "serrate/error.hpp"

namespace serrate::detail {

void guard_exit(const Column& column, Exit exit, const char* operation, CallSite where) {
  for (Recording* recording : Recording::active()) {
    if (const char* objection = recording->objection(column, exit)) {
      raise({.kind = ErrorKind::type,
             .cause = objection,
             .operation = operation,
             .called_at = where});
    }
  }
}

void guard_exit(const Layout& layout, Exit exit, const char* operation, CallSite where) {
  if (Recording::active().empty()) return;
  std::vector<Column> columns;
  std::vector<Size> sizes;
  list_parts(packed(layout), columns, sizes);
  columns.insert(columns.end(), sizes.begin(), sizes.end());
  for (const Column& column : columns) guard_exit(column, exit, operation, where);
}

}  // namespace serrate::detail

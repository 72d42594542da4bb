#include "datasets/data_set.hpp"

#include "array/operation.hpp"
#include "files/table_file.hpp"

namespace serrate::detail {

DataSet::DataSet(const Files& names, ColumnNames chosen, CallSite site)
    : columns(std::move(chosen)), where(site) {
  const Operation operation("iterate", where, Device());
  const Unlocked unlocked;
  files = expand(names, table_formats);
  for (std::size_t number = 0; number < files.size(); ++number) {
    const std::unique_ptr<TableFile> file = open_table(files[number], columns, where);
    if (number == 0) empty = file->empty();
    const Index earlier_rows = rows;
    int group = 0;
    for (const Index count : file->group_rows()) {
      pieces.push_back({number, group++, rows - earlier_rows, rows});
      rows = compute_size(abi::Op::add, rows, count);
    }
    unlocked.poll();
  }
}

}  // namespace serrate::detail

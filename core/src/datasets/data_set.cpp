#include "datasets/data_set.hpp"

#include "array/operation.hpp"

namespace serrate::detail {

DataSet::DataSet(const Files& names, const ColumnNames& columns, CallSite site, Readers& readers)
    : where(site) {
  const Operation operation("iterate", where, Device());
  const Unlocked unlocked;
  files = open_all(expand(names, table_formats), &open_table, columns, where, readers, unlocked);
  // This refuses a column whose type serrate lacks.
  if (!files[0]->reads_by_column()) static_cast<void>(files[0]->empty());
  for (std::size_t number = 0; number < files.size(); ++number) {
    reads_by_column = reads_by_column && files[number]->reads_by_column();
    const Index earlier_rows = rows;
    int group = 0;
    for (const Index count : files[number]->group_rows()) {
      pieces.push_back({number, group++, rows - earlier_rows, rows});
      rows = compute_size(abi::Op::add, rows, count);
    }
  }
}

}  // namespace serrate::detail

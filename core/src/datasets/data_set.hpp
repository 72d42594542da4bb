// Many files as one list of pieces, which can be read in any order.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "files/table_file.hpp"

namespace serrate::detail {

struct DataSet {
  struct Piece {
    std::size_t file;
    int group;
    /// Where it starts in its file, and among all the rows.
    Index first_row;
    Index rows_before;
  };

  /// Opens each file, so that a missing one or an unknown column is refused before any work.
  DataSet(const Files& names, const ColumnNames& columns, CallSite site, Readers& readers);

  CallSite where;
  std::vector<std::shared_ptr<TableFile>> files;
  std::vector<Piece> pieces;
  Index rows = 0;
  /// Whether every file does; see `TableFile::reads_by_column`.
  bool reads_by_column = true;
};

/// How the processes that share a data set divide its pieces.
struct Sharing {
  /// Gives the number of the next piece to read, or one beyond the last. Calls do not overlap.
  std::function<Index()> claim = [next = Index{0}]() mutable { return next++; };
  int processes = 1;
};

}  // namespace serrate::detail

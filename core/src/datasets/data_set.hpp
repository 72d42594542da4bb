// Many files as one list of pieces, which can be read in any order.
#pragma once

#include <filesystem>
#include <vector>

#include "serrate/array.hpp"
#include "serrate/files.hpp"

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
  DataSet(const Files& names, ColumnNames chosen, CallSite site);

  ColumnNames columns;
  CallSite where;
  std::vector<std::filesystem::path> files;
  std::vector<Piece> pieces;
  Index rows = 0;
  /// No rows, of the first file's type.
  Array empty;
};

}  // namespace serrate::detail

// Which rows of which file an array stems from, so that a late error can name them.
#pragma once

#include <memory>
#include <string>

#include "graph/column.hpp"

namespace serrate::detail {

struct FileRows {
  std::string file;
  Index first = 0;
  Index count = 0;
};

struct Provenance {
  /// The chunk behind the array, if there is exactly one.
  std::shared_ptr<const FileRows> chunk{};
  /// The file's row for each outer item, if that is known. Computed only to explain an error.
  Column rows{};
  /// A histogram or single value of chunks, or what is made of those. It is started before the
  /// next chunk is read, since it would otherwise keep its chunks alive.
  bool is_summary = false;
};

}  // namespace serrate::detail

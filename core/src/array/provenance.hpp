// Which rows of which file an array stems from, so that a late error can name them.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graph/column.hpp"

namespace serrate::detail {

struct FileRows {
  std::string file;
  Index first = 0;
  Index count = 0;
};

/// Begins the hint of an error that has no row, and so no file, in a chunk from several places.
inline constexpr std::string_view joined_chunk_hint = "the chunk joins the rows from ";

struct Provenance {
  /// Where the rows of the chunk behind the array come from, if there is exactly one chunk.
  std::shared_ptr<const std::vector<FileRows>> chunk{};
  /// The chunk's row for each outer item, if that is known. Computed only to explain an error.
  Column rows{};
  /// A histogram or single value of chunks, or what is made of those. It is started before the
  /// next chunk is read, since it would otherwise keep its chunks alive.
  bool is_summary = false;
};

}  // namespace serrate::detail

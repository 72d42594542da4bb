// Where a `ChunkFeed` gets its chunks.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "array/provenance.hpp"
#include "serrate/array.hpp"

namespace serrate::detail {

struct Supplied {
  /// On the feed's device.
  Array data;
  /// Where the rows come from, in order.
  std::vector<FileRows> places;
  /// The rows of the data set up to the end of this chunk.
  Index rows_through = 0;
  /// About how much memory the chunk takes, unless its making has told the stream already.
  Index bytes = 0;
  /// For a chunk of several places, gives one of them as a chunk by itself.
  std::function<Supplied(std::size_t place)> part{};
};

class ChunkSupply {
 public:
  virtual ~ChunkSupply() = default;

  /// The next chunk, or none at the end. The work on all chunks but the latest has ended.
  /// @throws Error what reading it threw, after which there are no more.
  virtual std::optional<Supplied> next() = 0;
};

}  // namespace serrate::detail

// The planner's passes, and which of them are on. No pass changes a bit of any result.
#pragma once

#include <cstdint>
#include <string_view>

#include "serrate/dtype.hpp"

namespace serrate::detail {

/// In the order in which the planner runs them.
enum class Pass : std::uint8_t {
  verify,  // Checks the graph's own rules. On by default only in a build with assertions.
  cache,   // Reuses the plan of an earlier graph of the same shape.
  blocks,  // Takes blocks of rows through all the work that stays within a row.
  narrow,  // In blocks, folds only the lists of the rows that a selection keeps.
  batch,   // Schedules a wide graph in rounds, whose small jobs share launches.
  keep,    // Stores an expression that is dearer to compute again.
  carry,   // Moves a whole column into the order of a sort, and fuses no gather for it.
  fuse,    // Runs a step inside the kernel of its neighbour; see fusing.hpp.
};

struct alignas(8) Passes {
  std::uint32_t enabled = 0;
  /// If not 0, blocks have this many rows and take all the work that they can, however little.
  std::int32_t block_rows = 0;

  [[nodiscard]] bool has(Pass pass) const {
    return (enabled >> static_cast<unsigned>(pass) & 1U) != 0;
  }

  /// As the environment variable SERRATE_PASSES, or the last `set_passes`, has set them.
  /// @throws ValueError if that variable is malformed.
  static Passes current();
};

}  // namespace serrate::detail

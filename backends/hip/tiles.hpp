// The shape of teams and tiles on AMD GPUs. The tests run the same shape on the CPU.
#pragma once

#include "kernels/portability.hpp"
#include "serrate/dtype.hpp"

namespace serrate::backend {

/// A compute unit has 64 KiB of scratch, which holds few tiles. So a tile is spread over twice the
/// threads that it has on NVIDIA, one wavefront for each of the unit's four SIMDs.
struct HipTiles {
  static constexpr int threads = 256;
  static constexpr int map_threads = 128;
  static constexpr int fold_threads = 256;
  static constexpr int items = 4;
  /// Scratch runs out before registers do, so they need no cap, and a plain program no interpreter
  /// of its own.
  static constexpr bool has_plain_teams = false;
  static constexpr int resident(int /*team_size*/, kernels::Load /*load*/) { return 1; }

  static constexpr Index items_ahead = 0;
  SERRATE_INLINE static void prefetch(const void* /*from*/, unsigned /*bytes*/) {}
  static constexpr bool can_fetch = false;
};

}  // namespace serrate::backend

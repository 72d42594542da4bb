// The kernels' execution space and tile shape on AMD GPUs.
#pragma once

#include "backends/gpu/submission.hpp"
#include "kernels/team.hpp"

namespace serrate::backend {

/// A compute unit has 64 KiB of scratch, which holds few tiles. So a tile is spread over twice the
/// threads that it has on NVIDIA, one wavefront for each of the unit's four SIMDs.
struct HipShape : GpuSubmission {
  static constexpr int threads = 256;
  static constexpr int map_threads = 128;
  static constexpr int items = 4;
  /// Scratch runs out before registers do, so they need no cap.
  static constexpr int resident(int /*team_size*/, bool /*is_light*/) { return 1; }

  static constexpr Index items_ahead = 0;
  SERRATE_INLINE static void prefetch(const void* /*from*/, unsigned /*bytes*/) {}
};

class Executor {
 public:
#if defined(__HIP_PLATFORM_NVIDIA__)
  using Space = Kokkos::Cuda;
#elif KOKKOS_VERSION >= 40000
  using Space = Kokkos::HIP;
#else
  using Space = Kokkos::Experimental::HIP;
#endif
  using Launcher = kernels::WideLauncher<Space, HipShape>;

  /// Kokkos asks a stream for its GPU with a call that is new in ROCm 5.6, and without it would
  /// take every stream to be on the first GPU.
  static constexpr bool has_many_devices = KOKKOS_VERSION >= 40600 && HIP_VERSION >= 50600000;

  Launcher launcher;
};

}  // namespace serrate::backend

// The kernels' execution space on AMD GPUs.
#pragma once

#include "backends/gpu/lanes.hpp"
#include "backends/gpu/submission.hpp"
#include "backends/hip/tiles.hpp"
#include "kernels/team.hpp"

namespace serrate::backend {

struct HipShape : HipTiles, GpuLanes, GpuSubmission {};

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

// The kernels' execution space on NVIDIA GPUs.
#pragma once

#include "backends/cuda/tiles.hpp"
#include "backends/gpu/lanes.hpp"
#include "backends/gpu/submission.hpp"
#include "kernels/team.hpp"

namespace serrate::backend {

struct CudaShape : CudaTiles, GpuLanes, GpuSubmission {};

class Executor {
 public:
  using Space = Kokkos::Cuda;
  using Launcher = kernels::WideLauncher<Space, CudaShape>;

  /// Kokkos 4.3 introduced several GPUs in one process, and 4.4 repaired them.
  static constexpr bool has_many_devices = KOKKOS_VERSION >= 40400;

  Launcher launcher;
};

}  // namespace serrate::backend

// The kernels' execution space and tile shape on NVIDIA GPUs.
#pragma once

#include "backends/gpu/submission.hpp"
#include "kernels/team.hpp"

namespace serrate::backend {

struct CudaShape : GpuSubmission {
  static constexpr int threads = 128;
  static constexpr int map_threads = 64;
  static constexpr int items = 8;
  /// The teams that should fit a multiprocessor, which caps a thread at 64 registers.
  static constexpr int resident(int team_size) { return 1024 / team_size; }
};

class Executor {
 public:
  using Space = Kokkos::Cuda;
  using Launcher = kernels::WideLauncher<Space, CudaShape>;

  /// Kokkos 4.3 introduced several GPUs in one process, and 4.4 repaired them.
  static constexpr bool has_many_devices = KOKKOS_VERSION >= 40400;

  Launcher launcher;
};

}  // namespace serrate::backend

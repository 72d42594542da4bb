// The kernels' execution space and tile shape on NVIDIA GPUs.
#pragma once

#include "kernels/team.hpp"

namespace serrate::backend {

struct CudaShape {
  static constexpr int threads = 128;
  static constexpr int map_threads = 64;
  static constexpr int items = 8;
  /// The teams that should fit a multiprocessor, which caps a thread at 80 registers.
  static constexpr int resident(int team_size) { return 768 / team_size; }
};

class Executor {
 public:
  using Space = Kokkos::Cuda;
  using NativeStream = cudaStream_t;
  using Launcher = kernels::WideLauncher<Space, CudaShape>;
  static constexpr int many_devices_since = 40300;

  Launcher launcher;
};

}  // namespace serrate::backend

// The kernels' execution spaces on the CPU.
#pragma once

#include "backends/host/vectors.hpp"
#include "kernels/team.hpp"

namespace serrate::backend {

class Executor {
 public:
  using Threaded = Kokkos::DefaultHostExecutionSpace;
#ifdef KOKKOS_ENABLE_SERIAL
  using Unthreaded = Kokkos::Serial;
#else
  using Unthreaded = Threaded;
#endif
  using Launcher = kernels::SoloLauncher<Threaded, Unthreaded, HostVectors>;

  /// Whether a small job may run on a thread other than the one that started Kokkos.
  static constexpr bool runs_anywhere = !std::is_same_v<Threaded, Unthreaded>;

  Launcher launcher;
};

}  // namespace serrate::backend

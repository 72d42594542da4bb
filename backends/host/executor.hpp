// The kernels' execution space on the CPU.
#pragma once

#include "backends/host/crew.hpp"
#include "backends/host/vectors.hpp"
#include "kernels/team.hpp"

namespace serrate::backend {

class Executor {
 public:
#ifdef KOKKOS_ENABLE_SERIAL
  using Space = Kokkos::Serial;
  /// Whether a small job may run on a thread other than the one that started Kokkos.
  static constexpr bool runs_anywhere = true;
#else
  using Space = Kokkos::DefaultHostExecutionSpace;
  static constexpr bool runs_anywhere = false;
#endif
  using Launcher = kernels::SoloLauncher<Space, Crew, HostVectors>;

  /// The instance for threaded kernels. From Kokkos 4.4 a kernel locks its instance, and small jobs
  /// on the default one must not wait for a large job.
  static Space separate_instance() {
#if defined(KOKKOS_ENABLE_SERIAL) && KOKKOS_VERSION >= 40400
    return Space(Kokkos::NewInstance{});
#else
    return {};
#endif
  }

  Launcher launcher;
};

}  // namespace serrate::backend

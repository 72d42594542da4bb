// Starts the module's own Kokkos, in the way that its version asks for.
#pragma once

#include <sched.h>

#include <Kokkos_Core.hpp>

#include <cstdlib>

namespace serrate::backend {

/// Starts Kokkos with one host thread. The `KOKKOS_` variables are meant for the user's own Kokkos,
/// so only those that name a tool apply. A Kokkos that has no GPU backend ignores `device`.
inline void start_kokkos(int device) {
  // A Kokkos with OpenMP enters a parallel region, which starts threads and may bind this one.
  cpu_set_t cores;
  const bool has_cores = sched_getaffinity(0, sizeof cores, &cores) == 0;
#ifdef KOKKOS_ENABLE_OPENMP
  const int own_threads = omp_get_max_threads();
  omp_set_num_threads(1);
#endif

#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings()
                         .set_num_threads(1)
                         .set_device_id(device)
                         .set_disable_warnings(true)
                         .set_print_configuration(false));
#else
  Kokkos::InitArguments arguments;
  arguments.num_threads = 1;
  arguments.device_id = device;
  arguments.disable_warnings = true;
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (const char* tool = std::getenv("KOKKOS_PROFILE_LIBRARY")) arguments.tool_lib = tool;
  // The steps of Kokkos::initialize, without the one that throws if a variable differs from these.
  Kokkos::Impl::pre_initialize(arguments);
  Kokkos::Impl::ExecSpaceManager::get_instance().initialize_spaces(arguments);
  Kokkos::Impl::post_initialize(arguments);
#endif

#ifdef KOKKOS_ENABLE_OPENMP
  omp_set_num_threads(own_threads);
#endif
  if (has_cores) sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace serrate::backend

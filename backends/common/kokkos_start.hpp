// Starts the module's own Kokkos, in the way that its version asks for.
#pragma once

#include <Kokkos_Core.hpp>

namespace serrate::backend {

/// `device` is ignored by a Kokkos that has no GPU backend.
inline void start_kokkos(int threads, int device) {
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings()
                         .set_num_threads(threads)
                         .set_device_id(device)
                         .set_disable_warnings(true));
#else
  Kokkos::InitArguments arguments;
  arguments.num_threads = threads;
  arguments.device_id = device;
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
}

}  // namespace serrate::backend

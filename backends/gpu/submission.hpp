// What surrounds each Kokkos launch on a GPU.
#pragma once

#include <Kokkos_Core.hpp>

#include <mutex>

#include "backends/gpu/runtime.hpp"

namespace serrate::backend {

struct GpuSubmission {
  template <class Launch>
  static void submit(const Launch& launch) {
    std::unique_lock lock(mutex(), std::defer_lock);
    // From 4.3, Kokkos keeps each kernel's attributes in a map that it does not lock.
    if constexpr (KOKKOS_VERSION >= 40300) lock.lock();
    launch();
    // Kokkos does not look for an error, and in HIP the next call would overwrite it.
    SharedRuntime::check_launch();
  }

 private:
  static std::mutex& mutex() {
    static std::mutex launching;
    return launching;
  }
};

}  // namespace serrate::backend

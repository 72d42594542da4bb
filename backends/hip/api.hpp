// The calls in which HIP differs from CUDA. A failed call throws.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "backends/gpu/runtime.hpp"
#include "serrate/abi/backend.hpp"

namespace serrate::backend {

struct HipApi : SharedRuntime {
  static std::vector<abi::DeviceInfo> probe();
  static bool has_pools(int device);
  /// ROCm's stream-ordered allocator has returned zeroed buffers, and has run out of memory where
  /// `hipMalloc` does not. Kokkos has turned it off too.
  static constexpr bool pools_by_default = false;
  static std::string interop_problem();

  /// Names the launches within its lifetime for rocprof.
  struct Range {
    explicit Range(const char* name);
    Range(const Range&) = delete;
    Range& operator=(const Range&) = delete;
    ~Range();
  };

  static Event create_event(bool timed);
  static void sleep_until(Event event);

  /// Host memory that kernels can write at the same address; null when there is no room.
  static void* allocate_pinned(std::size_t bytes);
  static void release_pinned(void* address) noexcept;
};

}  // namespace serrate::backend

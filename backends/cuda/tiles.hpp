// The shape of teams and tiles on NVIDIA GPUs. The tests run the same shape on the CPU.
#pragma once

#include <algorithm>

#include "kernels/portability.hpp"
#include "serrate/dtype.hpp"

namespace serrate::backend {

struct CudaTiles {
  static constexpr int threads = 128;
  static constexpr int map_threads = 64;
  static constexpr int items = 8;
  static constexpr int fold_threads = 64;
  static constexpr bool has_plain_teams = true;
  /// The teams that should fit a multiprocessor, which caps a thread at 40, 56 or 80 registers,
  /// and one of a fold at 48. With fewer, a fold or either interpreter spills in its loop.
  static constexpr int resident(int team_size, kernels::Load load) {
    using enum kernels::Load;
    if (load == light) return std::min(1536 / team_size, 20);
    return (load == plain ? 1152 : 768) / team_size;
  }

  /// From Hopper on, a GPU can be asked for a whole range at once, which must be aligned. Only
  /// device code may depend on this, since one host code serves every architecture.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
  static constexpr Index items_ahead = 0;
#else
  static constexpr Index items_ahead = 1 << 18;
#endif
  SERRATE_INLINE static void prefetch([[maybe_unused]] const void* from,
                                      [[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
    if (bytes < 16) return;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                     kernels::bit_cast<std::uint64_t>(from) & ~15ULL),
                 "r"(bytes & ~15U));
#endif
  }

  /// From Ampere on, 16 bytes can go from memory to scratch without a register, and without a wait.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  static constexpr bool can_fetch = false;
#else
  static constexpr bool can_fetch = true;
#endif
  SERRATE_INLINE static void fetch([[maybe_unused]] void* to, [[maybe_unused]] const void* from) {
#if __CUDA_ARCH__ >= 800
    const auto place = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from) : "memory");
#endif
  }
  SERRATE_INLINE static void await_fetches() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }
};

}  // namespace serrate::backend

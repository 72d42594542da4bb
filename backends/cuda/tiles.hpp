// The shape of teams and tiles on NVIDIA GPUs. The tests run the same shape on the CPU.
#pragma once

#include "kernels/portability.hpp"
#include "serrate/dtype.hpp"

namespace serrate::backend {

struct CudaTiles {
  static constexpr int threads = 128;
  static constexpr int map_threads = 64;
  static constexpr int items = 8;
  /// The teams that should fit a multiprocessor, which caps a thread at 40 registers or 80. With 64
  /// the interpreter spills its loop counter.
  static constexpr int resident(int team_size, bool is_light) {
    return (is_light ? 1536 : 768) / team_size;
  }

  /// Hopper can be asked for a whole range at once, which must be aligned.
  static constexpr Index items_ahead = SERRATE_CUDA_ARCHITECTURE >= 90 ? 1 << 18 : 0;
  SERRATE_INLINE static void prefetch([[maybe_unused]] const void* from,
                                      [[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
    if (bytes < 16) return;
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                     kernels::bit_cast<std::uint64_t>(from) & ~15ULL),
                 "r"(bytes & ~15U));
#endif
  }
};

}  // namespace serrate::backend

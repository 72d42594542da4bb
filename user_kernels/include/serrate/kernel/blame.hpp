// How a user's kernel reports a fault.
#pragma once

#include <Kokkos_Core.hpp>

#include <atomic>
#include <cstdint>

#include "serrate/kernel_seam.hpp"

namespace serrate::kernel::internal {

using seam::Fault;

/// On a CPU, unwinds the row that has failed.
struct Abandoned {};

/// The row at hand, and where its fault would go.
struct Blame {
  Fault* fault;
  Index row;

  KOKKOS_INLINE_FUNCTION void report(Index index, Index length) const {
    for (int word = 0; word < 2 * Fault::pieces; ++word) {
      const auto number = static_cast<std::uint64_t>(word < Fault::pieces ? index : length);
      const std::uint64_t piece =
          (number >> (word % Fault::pieces * Fault::piece_bits)) % (1U << Fault::piece_bits);
      lower(fault->words[word], row << Fault::piece_bits | static_cast<Index>(piece));
    }
  }

  /// Reports, and runs no more of the row: there is no right value to go on with, and a loop that
  /// looks for one might never end.
  [[noreturn]] KOKKOS_INLINE_FUNCTION void abandon(Index index, Index length) const {
    report(index, length);
#if defined(__CUDA_ARCH__)
    asm volatile("exit;");
    __builtin_unreachable();
#elif defined(__HIP_DEVICE_COMPILE__)
    // This ends the whole wavefront, whose other rows may hold a lower fault that is then missed.
    __builtin_amdgcn_endpgm();
    __builtin_unreachable();
#else
    throw Abandoned();
#endif
  }

 private:
  KOKKOS_INLINE_FUNCTION static void lower(std::int64_t& word, std::int64_t value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    Kokkos::atomic_fetch_min(&word, value);
#else
    // The threads are serrate's, and the atomics of a serial Kokkos are plain stores.
    const std::atomic_ref<std::int64_t> shared(word);
    for (std::int64_t seen = shared.load();
         value < seen && !shared.compare_exchange_weak(seen, value);) {
    }
#endif
  }
};

}  // namespace serrate::kernel::internal

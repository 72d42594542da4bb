// How the 32 threads of a group exchange values without memory. A group is a warp on NVIDIA, and on
// AMD a wavefront of 32 lanes or one half of a wavefront of 64.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

#include "kernels/portability.hpp"

namespace serrate::backend {

struct GpuLanes {
  template <class Member, class T>
  SERRATE_INLINE static T from_lane(const Member& /*member*/, T value, [[maybe_unused]] int lane) {
#if defined(__CUDA_ARCH__)
    return __shfl_sync(all, value, lane);
#elif defined(__HIP_DEVICE_COMPILE__)
    if constexpr (sizeof(T) == sizeof(int)) {
      return kernels::bit_cast<T>(__shfl(kernels::bit_cast<int>(value), lane & 31, 32));
    } else {
      return kernels::bit_cast<T>(__shfl(kernels::bit_cast<long long>(value), lane & 31, 32));
    }
#else
    return value;
#endif
  }

  template <class Member>
  SERRATE_INLINE static std::uint32_t lanes_where(const Member& /*member*/, bool holds) {
#if defined(__CUDA_ARCH__)
    return __ballot_sync(all, holds);
#elif defined(__HIP_DEVICE_COMPILE__)
    return static_cast<std::uint32_t>(__ballot(holds) >> (__lane_id() & 32U));
#else
    return holds;
#endif
  }

  /// NVIDIA's own instruction for this takes a step for each distinct value.
  template <class Member>
  SERRATE_INLINE static std::uint32_t lanes_alike([[maybe_unused]] const Member& member,
                                                  unsigned byte) {
    std::uint32_t alike = all;
    SERRATE_UNROLL
    for (unsigned bit = 0; bit < 8; ++bit) {
#if defined(__CUDA_ARCH__)
      // From the other branch nvcc makes twice as many instructions.
      std::uint32_t same = 0;
      asm volatile(
          "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
          "  vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
          : "=r"(same)
          : "r"(byte), "r"(1U << bit));
      alike &= same;
#else
      const bool is_set = (byte & 1U << bit) != 0;
      const std::uint32_t set = lanes_where(member, is_set);
      alike &= is_set ? set : ~set;
#endif
    }
    return alike;
  }

  template <class Member>
  SERRATE_INLINE static void group_barrier(const Member& /*member*/) {
#if defined(__CUDA_ARCH__)
    __syncwarp();
#elif defined(__HIP_DEVICE_COMPILE__)
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
  }

  /// As Kokkos' `team_scan`, in a tenth of the instructions.
  template <int Groups, class Member, class T>
  SERRATE_INLINE static T sum_before([[maybe_unused]] const Member& member, T value) {
#ifdef SERRATE_DEVICE_PASS
    __shared__ T totals[Groups];
    const int lane = member.team_rank() & 31;
    const int group = member.team_rank() >> 5;
    T sum = value;
    SERRATE_UNROLL
    for (int step = 1; step < 32; step *= 2) {
      const T earlier = from_lane(member, sum, lane - step);
      if (lane >= step) sum += earlier;
    }
    member.team_barrier();
    if (lane == 31) totals[group] = sum;
    member.team_barrier();
    SERRATE_UNROLL
    for (int earlier = 0; earlier < Groups - 1; ++earlier) {
      if (earlier < group) sum += totals[earlier];
    }
    return sum - value;
#else
    return value;
#endif
  }

  /// Kokkos loops over the tiles that are left for a team, though it starts a team for each. To the
  /// compiler that loop keeps values alive from one tile to the next, and they spill.
  template <class Member>
  SERRATE_INLINE static void end_after_tile([[maybe_unused]] const Member& member) {
#if defined(__CUDA_ARCH__)
    if (static_cast<int>(gridDim.x) < member.league_size()) __trap();
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
#endif
  }

 private:
  static constexpr std::uint32_t all = ~0U;
};

}  // namespace serrate::backend

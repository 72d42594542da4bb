// Everything in the kernels that depends on the compiler or on the version of Kokkos.
#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>
#include <type_traits>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SERRATE_DEVICE_PASS
#define SERRATE_UNROLL _Pragma("unroll")
#define SERRATE_UNROLL_4 _Pragma("unroll 4")
#define SERRATE_UNROLL_16 _Pragma("unroll 16")
#define SERRATE_NO_UNROLL _Pragma("unroll 1")
#define SERRATE_VECTORIZE
#else
#define SERRATE_UNROLL
#define SERRATE_UNROLL_4
#define SERRATE_UNROLL_16
#define SERRATE_NO_UNROLL
#if defined(__CUDACC__) || defined(__HIPCC__)
#define SERRATE_VECTORIZE
#elif defined(__clang__)
#define SERRATE_VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#else
#define SERRATE_VECTORIZE _Pragma("GCC ivdep")
#endif
#endif

#ifndef SERRATE_INLINE
#define SERRATE_INLINE KOKKOS_FUNCTION inline __attribute__((always_inline))
#endif
// On AMD a call would save registers to scratch memory, and Clang inlines whatever it is told to.
#ifdef __HIP_DEVICE_COMPILE__
#define SERRATE_OUTLINE SERRATE_INLINE
#else
#define SERRATE_OUTLINE KOKKOS_FUNCTION __attribute__((noinline))
#endif

namespace serrate::kernels {

/// How many registers a kernel needs: few, those of a plain program, or those of any program.
enum class Load : std::uint8_t { light, plain, heavy };

/// For atomics on an `Index` that is not negative. On any other 64-bit integer Kokkos 3.4 loops
/// until an exchange succeeds, which takes milliseconds when many threads want one address.
using AtomicIndex = unsigned long long;

template <class To, class From>
SERRATE_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  return __builtin_bit_cast(To, from);
}

/// `value`, of which the optimiser then knows nothing.
SERRATE_INLINE int opaque(int value) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(value));
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(value));
#endif
  return value;
}

/// `count += a < b`, for which nvcc would spend a third instruction.
template <class T>
SERRATE_INLINE void count_if_less(int& count, T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(int)) {
    asm("{ .reg .pred p; setp.lt.s32 p, %1, %2; @p add.s32 %0, %0, 1; }"
        : "+r"(count)
        : "r"(a), "r"(b));
    return;
  }
#endif
  count += int{a < b};
}

/// Whether the device finds the lower or higher of two `T`, or NaN if either is, in one step.
template <class T>
inline constexpr bool has_quick_extreme =
#if __CUDA_ARCH__ >= 800
    std::is_same_v<T, float>;
#else
    false;
#endif

/// That step, which keeps neither the bits of a NaN nor the first of two zeros.
template <bool SeeksLow>
SERRATE_INLINE float quick_extreme(float a, [[maybe_unused]] float b) {
#if __CUDA_ARCH__ >= 800
  if constexpr (SeeksLow) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  } else {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  }
#endif
  return a;
}

/// On a CPU, sends for the memory that lies `bytes` after `address`, which need not exist.
SERRATE_INLINE void prefetch_after([[maybe_unused]] const void* address,
                                   [[maybe_unused]] int bytes) {
#ifndef SERRATE_DEVICE_PASS
  __builtin_prefetch(bit_cast<const void*>(bit_cast<std::intptr_t>(address) + bytes));
#endif
}

SERRATE_INLINE int popcount(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

SERRATE_INLINE int popcount_narrow(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

/// The number of the highest set bit of a word that is not zero.
SERRATE_INLINE int highest_bit(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(word));
#else
  return 31 - __builtin_clz(word);
#endif
}

/// The number of the lowest set bit of a word that is not zero.
SERRATE_INLINE int lowest_bit(std::uint64_t word) {
#ifdef SERRATE_DEVICE_PASS
  return popcount((word - 1) & ~word);
#else
  return __builtin_ctzll(word);
#endif
}

/// Eight flags of 0 or 1, as bits. The product has the lowest bit of each byte in its top byte.
SERRATE_INLINE std::uint8_t pack_byte(std::uint64_t flags) {
  return static_cast<std::uint8_t>(flags * 0x0102040810204080 >> 56U);
}

template <class T>
SERRATE_INLINE T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
SERRATE_INLINE T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
SERRATE_INLINE constexpr T divide_up(T a, T b) {
  return (a + b - 1) / b;
}

}  // namespace serrate::kernels

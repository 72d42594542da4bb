// Gathers and ranks, sixteen at a time. Positions that lie close together, as those of neighbouring
// lists do, take two loads and a permutation in place of a load for each.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <cstdint>

#define SERRATE_AVX512 gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi2,popcnt")

namespace serrate::backend {

// The masked forms keep GCC 12 from warning of the undefined vectors inside the plain ones.
// NOLINTBEGIN(portability-simd-intrinsics)
class Avx512Lookups {
 public:
  using Position = std::uint32_t;

  /// Writes the number of set bits before each of `bits`, given the `totals` before each word up to
  /// `last`. Gives false, and writes nothing, unless all lie in the eight words from the first on.
  [[SERRATE_AVX512]] static bool rank(const std::uint64_t* words, const std::int64_t* totals,
                                      Position last, const Position* bits, std::int32_t* to) {
    const Position first = bits[0] / 64;
    if (first > last || last - first < 7) return false;
    const __m512i places = _mm512_sub_epi32(_mm512_loadu_si512(bits), all(first * 64));
    if (_mm512_cmpge_epu32_mask(places, all(512)) != 0) return false;

    // All in halves of words. An upper half also has its lower one before it.
    const __m512i halves = _mm512_loadu_si512(words + first);
    const __m512i lower_counts = _mm512_maskz_slli_epi64(0xff, popcounts(halves), 32);
    const __m512i starts =
        _mm512_maskz_shuffle_epi32(0xffff, _mm512_loadu_si512(totals + first), _MM_PERM_CCAA);
    const __m512i half = _mm512_maskz_srli_epi32(0xffff, places, 5);
    const __m512i later = _mm512_maskz_sllv_epi32(0xffff, all(~0U), places & all(31));
    const __m512i earlier = _mm512_maskz_permutexvar_epi32(0xffff, half, halves) & ~later;
    const __m512i before =
        _mm512_maskz_permutexvar_epi32(0xffff, half, _mm512_add_epi32(starts, lower_counts));
    _mm512_storeu_si512(to, _mm512_add_epi32(before, popcounts(earlier)));
    return true;
  }

  /// Writes `from[min(index, last)]`, or its low half if `Held` is narrower, for `last` below 2^31.
  template <class Stored, class Held>
  [[SERRATE_AVX512]] static void gather(const Stored* from, Position last, const Position* index,
                                        Held* to) {
    const __m512i places = _mm512_maskz_min_epu32(0xffff, _mm512_loadu_si512(index), all(last));
    if constexpr (sizeof(Held) == 8) {
      const __m512i zeros = _mm512_setzero_si512();
      _mm512_storeu_si512(
          to, _mm512_mask_i32gather_epi64(
                  zeros, 0xff, _mm512_maskz_extracti64x4_epi64(0xf, places, 0), from, 8));
      _mm512_storeu_si512(
          to + 8, _mm512_mask_i32gather_epi64(
                      zeros, 0xff, _mm512_maskz_extracti64x4_epi64(0xf, places, 1), from, 8));
    } else {
      // Two vectors hold this many. A member of a combination may lie a little before the first.
      constexpr Position window = 128 / sizeof(Stored);
      constexpr Position behind = window / 8;
      const Position first =
          last < window ? 0 : std::max(std::min(index[0], last), behind) - behind;
      const __m512i within = _mm512_sub_epi32(places, all(first));
      if (_mm512_cmpge_epu32_mask(within, all(window)) != 0) {
        _mm512_storeu_si512(
            to, _mm512_mask_i32gather_epi32(within, 0xffff, places, from, sizeof(Stored)));
        return;
      }
      constexpr Position halves = sizeof(Stored) / 4;
      const Position present = _bzhi_u32(~0U, std::min(last - first + 1, window) * halves);
      const __m512i low = _mm512_maskz_loadu_epi32(static_cast<__mmask16>(present), from + first);
      const __m512i high = _mm512_maskz_loadu_epi32(static_cast<__mmask16>(present >> 16U),
                                                    from + first + window / 2);
      _mm512_storeu_si512(to,
                          _mm512_permutex2var_epi32(
                              low, halves == 1 ? within : _mm512_add_epi32(within, within), high));
    }
  }

 private:
  [[SERRATE_AVX512]] static __m512i all(Position value) {
    return _mm512_set1_epi32(static_cast<int>(value));
  }

  [[SERRATE_AVX512]] static __m512i popcounts(__m512i values) {
    const __m512i of_nibble = _mm512_set4_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100);
    const __m512i nibble = _mm512_set1_epi8(15);
    const __m512i bytes =
        _mm512_add_epi8(_mm512_shuffle_epi8(of_nibble, values & nibble),
                        _mm512_shuffle_epi8(of_nibble, _mm512_srli_epi16(values, 4) & nibble));
    return _mm512_madd_epi16(_mm512_maddubs_epi16(bytes, _mm512_set1_epi8(1)),
                             _mm512_set1_epi16(1));
  }
};
// NOLINTEND(portability-simd-intrinsics)

}  // namespace serrate::backend

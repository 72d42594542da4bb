// Sums of short lists, sixteen at a time, each in a lane of its own and so in order.
#include <algorithm>
#include <bit>
#include <span>

#include "backends/host/isa/avx512_lookups.hpp"
#include "backends/host/vectors.hpp"
#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::backend {
namespace {

// The masked forms keep GCC 12 from warning of the undefined vectors inside the plain ones.
// NOLINTBEGIN(portability-simd-intrinsics)
constexpr __mmask16 every_lane = 0xffff;
constexpr int lanes = 16;
/// The items that a lane takes in one round: so many that the number of rounds is easy to foresee.
constexpr int round_items = 8;

/// Adds the next four items of each list, or as many as it has `left`.
[[SERRATE_AVX512, gnu::always_inline]] inline __m512 add_four(__m512 sums, const float* values,
                                                              const std::uint16_t* starts,
                                                              __m512i left) {
  // Vector `k` has four items each of the lists `k`, `4 + k`, `8 + k` and `12 + k`.
  __m512 rows[4];
  for (int k = 0; k < 4; ++k) {
    rows[k] = _mm512_castps128_ps512(_mm_loadu_ps(values + starts[k]));
    rows[k] = _mm512_insertf32x4(rows[k], _mm_loadu_ps(values + starts[4 + k]), 1);
    rows[k] = _mm512_insertf32x4(rows[k], _mm_loadu_ps(values + starts[8 + k]), 2);
    rows[k] = _mm512_insertf32x4(rows[k], _mm_loadu_ps(values + starts[12 + k]), 3);
  }
  const __m512 mixed[4] = {_mm512_maskz_unpacklo_ps(every_lane, rows[0], rows[2]),
                           _mm512_maskz_unpacklo_ps(every_lane, rows[1], rows[3]),
                           _mm512_maskz_unpackhi_ps(every_lane, rows[0], rows[2]),
                           _mm512_maskz_unpackhi_ps(every_lane, rows[1], rows[3])};
  for (int k = 0; k < 4; ++k) {
    const __m512* pair = mixed + k / 2 * 2;
    const __m512 items = k % 2 == 0 ? _mm512_maskz_unpacklo_ps(every_lane, pair[0], pair[1])
                                    : _mm512_maskz_unpackhi_ps(every_lane, pair[0], pair[1]);
    sums =
        _mm512_mask_add_ps(sums, _mm512_cmpgt_epi32_mask(left, _mm512_set1_epi32(k)), sums, items);
  }
  return sums;
}

[[SERRATE_AVX512]] inline __m512i widened(const std::uint16_t* bounds) {
  return _mm512_maskz_cvtepu16_epi32(every_lane, _mm256_loadu_epi16(bounds));
}

[[SERRATE_AVX512]] inline __mmask16 exceed(__m512i lengths, int most) {
  return _mm512_cmpgt_epi32_mask(lengths, _mm512_set1_epi32(most));
}

[[SERRATE_AVX512, gnu::always_inline]] inline __m512 sums_of(const float* values,
                                                             const std::uint16_t* starts,
                                                             __m512i left) {
  __m512 sums = _mm512_setzero_ps();
  do {
    for (int part = 0; part < round_items / 4; ++part, values += 4) {
      sums = add_four(sums, values, starts, left);
      left = _mm512_sub_epi32(left, _mm512_set1_epi32(4));
    }
  } while (exceed(left, 0) != 0);
  return sums;
}

/// Appends to `numbers` those of the `chosen` lists, of which lane 0 has the `first`.
[[SERRATE_AVX512]] inline void append(std::uint16_t*& numbers, int first, unsigned chosen) {
  const __m512i all =
      _mm512_add_epi32(_mm512_set1_epi32(first),
                       _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  const __m512i packed = _mm512_maskz_compress_epi32(static_cast<__mmask16>(chosen), all);
  _mm256_storeu_epi16(numbers, _mm512_maskz_cvtepi32_epi16(every_lane, packed));
  numbers += std::popcount(chosen);
}

[[SERRATE_AVX512]] void sum_stragglers(const float* values, const std::uint16_t* bounds,
                                       std::span<const std::uint16_t> lists, float* results) {
  for (std::size_t first = 0; first < lists.size(); first += lanes) {
    // Lanes that are left over repeat the last list.
    const auto list_of = [&](int lane) { return lists[std::min(first + lane, lists.size() - 1)]; };
    std::uint16_t starts[lanes];
    std::uint16_t stops[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      starts[lane] = bounds[list_of(lane)];
      stops[lane] = bounds[list_of(lane) + 1];
    }
    float sums[lanes];
    _mm512_storeu_ps(sums,
                     sums_of(values, starts, _mm512_sub_epi32(widened(stops), widened(starts))));
    for (int lane = 0; lane < lanes; ++lane) results[list_of(lane)] = sums[lane];
  }
}

}  // namespace

// A few longer lists among short ones would keep all lanes for many rounds, so they are put off.
[[SERRATE_AVX512]] int HostVectors::avx512_sums(const float* values, const std::uint16_t* bounds,
                                                int count, float* results,
                                                std::uint16_t* long_lists) {
  constexpr int line_items = 16;
  constexpr int few = 5;
  const int lines = kernels::divide_up(bounds[count] - bounds[0], line_items * (count / lanes));
  const float* ahead = values + bounds[0];
  std::uint16_t stragglers[kernels::tile_steps + 2 * lanes];
  std::uint16_t* next_straggler = stragglers;
  std::uint16_t* next_long = long_lists;
  for (int next = 0; next < count; next += lanes) {
    for (int line = 0; line < lines; ++line) {
      kernels::prefetch_after(
          ahead, 4 * (kernels::tile_steps + line_items * (next / lanes * lines + line)));
    }
    // The last lists overlap those before them.
    const int first = std::min(next, count - lanes);
    const __m512i lengths = _mm512_sub_epi32(widened(bounds + first + 1), widened(bounds + first));
    const unsigned fresh = every_lane >> (next - first) << (next - first);
    const unsigned are_long = exceed(lengths, kernels::longest_in_order);
    unsigned later = exceed(lengths, round_items) & ~are_long;
    later = std::popcount(later) > few ? 0 : later;
    const auto now = static_cast<__mmask16>(~(later | are_long));
    _mm512_storeu_ps(results + first,
                     sums_of(values, bounds + first, _mm512_maskz_mov_epi32(now, lengths)));
    append(next_straggler, first, later);
    append(next_long, first, are_long & fresh);
  }
  sum_stragglers(values, bounds, {stragglers, next_straggler}, results);
  return static_cast<int>(next_long - long_lists);
}
// NOLINTEND(portability-simd-intrinsics)

}  // namespace serrate::backend

// Folds of short lists of `float`, sixteen at a time, each in a lane of its own and so in order.
#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>

#include "backends/host/isa/avx512_lookups.hpp"
#include "backends/host/vectors.hpp"
#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::backend {
namespace {

using abi::Fold;

// The masked forms keep GCC 12 from warning of the undefined vectors inside the plain ones.
// NOLINTBEGIN(portability-simd-intrinsics)
constexpr __mmask16 every_lane = 0xffff;
constexpr int lanes = 16;
/// The items that a lane takes in one round: so many that the number of rounds is easy to foresee.
constexpr int round_items = 8;

[[SERRATE_AVX512]] inline __m512i widened(const std::uint16_t* bounds) {
  return _mm512_maskz_cvtepu16_epi32(every_lane, _mm256_loadu_epi16(bounds));
}

[[SERRATE_AVX512]] inline __mmask16 exceed(__m512i lengths, int most) {
  return _mm512_cmpgt_epi32_mask(lengths, _mm512_set1_epi32(most));
}

template <Fold fold>
class LaneStates {
  using M = kernels::Monoid<fold, float, int>;

 public:
  using Result = std::conditional_t<M::locates, Index, float>;

  [[SERRATE_AVX512]] explicit LaneStates(__m512i lengths)
      : values_(_mm512_set1_ps(M::neutral)), lengths_(lengths), left_at_best_(lengths) {}

  /// Appends an item in each lane whose list has any `left`.
  [[SERRATE_AVX512, gnu::always_inline]] void append(__m512 items, __m512i left) {
    __mmask16 takes = exceed(left, 0);
    if constexpr (fold == Fold::sum) {
      values_ = _mm512_mask_add_ps(values_, takes, values_, items);
    } else if constexpr (fold == Fold::product) {
      values_ = _mm512_mask_mul_ps(values_, takes, values_, items);
    } else {
      takes &= _mm512_cmp_ps_mask(values_, values_, _CMP_ORD_Q) &
               _mm512_cmp_ps_mask(items, values_, M::seeks_low ? _CMP_NGE_UQ : _CMP_NLE_UQ);
      values_ = _mm512_mask_mov_ps(values_, takes, items);
      if constexpr (M::locates) left_at_best_ = _mm512_mask_mov_epi32(left_at_best_, takes, left);
    }
  }

  [[SERRATE_AVX512]] void store(Result* results) const {
    if constexpr (M::locates) {
      std::int32_t places[lanes];
      _mm512_storeu_epi32(places, _mm512_mask_sub_epi32(_mm512_set1_epi32(-1), exceed(lengths_, 0),
                                                        lengths_, left_at_best_));
      std::ranges::copy(places, results);
    } else {
      _mm512_storeu_ps(results, values_);
    }
  }

 private:
  __m512 values_;
  __m512i lengths_;
  __m512i left_at_best_;
};

/// Appends the next four items of each list, or as many as it has `left`.
template <Fold fold>
[[SERRATE_AVX512, gnu::always_inline]] inline void take_four(LaneStates<fold>& states,
                                                             const float* values,
                                                             const std::uint16_t* starts,
                                                             __m512i& left) {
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
    states.append(items, left);
    left = _mm512_sub_epi32(left, _mm512_set1_epi32(1));
  }
}

template <Fold fold>
[[SERRATE_AVX512, gnu::always_inline]] inline void fold_sixteen(
    const float* values, const std::uint16_t* starts, __m512i left,
    typename LaneStates<fold>::Result* results) {
  LaneStates<fold> states(left);
  do {
    for (int part = 0; part < round_items / 4; ++part, values += 4)
      take_four(states, values, starts, left);
  } while (exceed(left, 0) != 0);
  states.store(results);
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

template <Fold fold, class Result>
[[SERRATE_AVX512]] void fold_stragglers(const float* values, const std::uint16_t* bounds,
                                        std::span<const std::uint16_t> lists, Result* results) {
  for (std::size_t first = 0; first < lists.size(); first += lanes) {
    // Lanes that are left over repeat the last list.
    const auto list_of = [&](int lane) { return lists[std::min(first + lane, lists.size() - 1)]; };
    std::uint16_t starts[lanes];
    std::uint16_t stops[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      starts[lane] = bounds[list_of(lane)];
      stops[lane] = bounds[list_of(lane) + 1];
    }
    Result folded[lanes];
    fold_sixteen<fold>(values, starts, _mm512_sub_epi32(widened(stops), widened(starts)), folded);
    for (int lane = 0; lane < lanes; ++lane) results[list_of(lane)] = folded[lane];
  }
}

// A few longer lists among short ones would keep all lanes for many rounds, so they are put off.
template <Fold fold>
[[SERRATE_AVX512]] int fold_all(const float* values, const std::uint16_t* bounds, int count,
                                void* output, std::uint16_t* long_lists) {
  auto* results = static_cast<typename LaneStates<fold>::Result*>(output);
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
    fold_sixteen<fold>(values, bounds + first, _mm512_maskz_mov_epi32(now, lengths),
                       results + first);
    append(next_straggler, first, later);
    append(next_long, first, are_long & fresh);
  }
  fold_stragglers<fold>(values, bounds, {stragglers, next_straggler}, results);
  return static_cast<int>(next_long - long_lists);
}
// NOLINTEND(portability-simd-intrinsics)

}  // namespace

int HostVectors::avx512_folds(Fold fold, const float* values, const std::uint16_t* bounds,
                              int count, void* results, std::uint16_t* long_lists) {
  int left = 0;
  kernels::with_fold(fold, abi::Lane::f32, [&]<Fold f>(std::integral_constant<Fold, f>, auto) {
    left = fold_all<f>(values, bounds, count, results, long_lists);
  });
  return left;
}

}  // namespace serrate::backend

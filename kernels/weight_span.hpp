// Which binary places a histogram's weights take. If one `DigitSum` could hold them all exactly,
// the bins need no digits of their own, and a weight is added as an integer in as few words as it
// takes.
#pragma once

#include <cstdint>

#include "kernels/digit_sum.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// All zeros for no weights.
struct WeightSpan {
  static constexpr int places = 4096;

  /// The bits of the largest magnitude.
  AtomicIndex largest;
  /// How far below `places` the last set bit of any weight is.
  unsigned depth;

  SERRATE_INLINE int last_place() const { return places - static_cast<int>(depth); }

  SERRATE_INLINE bool is_narrow() const {
    DigitSum sum;
    sum.admit<false>(bit_cast<double>(largest));
    return Term(bit_cast<double>(largest)).exponent != Term::not_finite &&
           sum.reaches(last_place());
  }
};

/// Takes the bytes of a cleared `DigitSum` as three totals, for the weights of a narrow span.
class FixedPoint {
 public:
  /// Each total has room for `items` pieces.
  SERRATE_INLINE FixedPoint(const WeightSpan& span, Index items)
      : place_(span.last_place()),
        piece_bits_(items >> 32U != 0 ? 28
                                      : 62 - highest_bit(static_cast<std::uint32_t>(items) | 1U)) {}

  /// The whole group must call this. With a weight of zero, `bin` may be anything.
  template <class Team, class Bin>
  SERRATE_INLINE void add(const Team& team, DigitSum* cells, Bin bin, double weight) const {
    const Term term(weight);
    const int shift = weight != 0 ? term.exponent - 1 - place_ : 0;
    Unsigned128 rest = Unsigned128{term.mantissa >> larger(-shift, 0)} << larger(shift, 0);
    const auto next_piece = [&] {
      const auto piece = static_cast<Index>(rest) & ((Index{1} << piece_bits_) - 1);
      rest >>= piece_bits_;
      return static_cast<AtomicIndex>((piece ^ term.sign) - term.sign);
    };
    const auto increase = [&](Bin at, int total, AtomicIndex piece) {
      if (piece != 0) Kokkos::atomic_fetch_add(totals(cells[at]) + total, piece);
    };
    const AtomicIndex low = next_piece();
    const AtomicIndex middle = next_piece();
    // Atomics that one instruction makes on neighbouring words reach the cache as one. So two lanes
    // add the low and the middle piece of the first one's weight, and then those of the second's.
    const int odd = team.lane() & 1;
    const AtomicIndex taken = team.from_lane(odd != 0 ? low : middle, team.lane() ^ 1);
    const Bin other_bin = team.from_lane(bin, team.lane() ^ 1);
    increase(odd != 0 ? other_bin : bin, odd, odd != 0 ? taken : low);
    increase(odd != 0 ? bin : other_bin, odd, odd != 0 ? middle : taken);
    increase(bin, 2, next_piece());
  }

  SERRATE_INLINE double value(DigitSum& cell) const {
    Unsigned128 sum = 0;
    for (int k = 2; k >= 0; --k)
      sum = (sum << piece_bits_) + static_cast<Unsigned128>(static_cast<Index>(totals(cell)[k]));
    return sum >> 127U != 0 ? -rounded(-sum, place_) : rounded(sum, place_);
  }

 private:
  SERRATE_INLINE static AtomicIndex* totals(DigitSum& cell) {
    return static_cast<AtomicIndex*>(static_cast<void*>(&cell));
  }

  int place_;
  int piece_bits_;
};

/// Gives each of the cells that all teams have shared its value.
struct FinishSharedCell {
  DigitSum* cells;
  const WeightSpan* span;
  Index items;
  double* results;

  SERRATE_INLINE void operator()(Index bin) const {
    results[bin] =
        span->is_narrow() ? FixedPoint(*span, items).value(cells[bin]) : cells[bin].value();
  }
};

struct SurveyWeights {
  static constexpr Load load = Load::light;

  const void* weights;
  bool are_narrow;
  Index items;
  Index part_items;
  WeightSpan* span;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index part) const {
    const Index first = part * part_items;
    WeightSpan own{};
    const auto survey = [&](const auto* from) {
      share(team, smaller(part_items, items - first), [&](Index i) {
        const double weight = from[first + i];
        const int depth = weight != 0 ? WeightSpan::places - Term(weight).last_place() : 0;
        own.largest = larger(own.largest, bit_cast<AtomicIndex>(weight) << 1U >> 1U);
        own.depth = larger(own.depth, static_cast<unsigned>(depth));
      });
    };
    are_narrow ? survey(static_cast<const float*>(weights))
               : survey(static_cast<const double*>(weights));
    for (int step = 1; step < Team::group_size; step *= 2) {
      own.largest = larger(own.largest, team.from_lane(own.largest, team.lane() ^ step));
      own.depth = larger(own.depth, team.from_lane(own.depth, team.lane() ^ step));
    }
    if (team.lane() != 0) return;
    Kokkos::atomic_fetch_max(&span->largest, own.largest);
    Kokkos::atomic_fetch_max(&span->depth, own.depth);
  }
};

}  // namespace serrate::kernels

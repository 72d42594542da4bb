// The order in which a range of a tile is folded, which fixes the bits of a sum.
//
// A short range is folded item by item. A long sum is dealt out to 32 strands, as cards are, and
// the strands are then added in halves. On a GPU a strand is a lane of a group.
#pragma once

#include "kernels/fold.hpp"

namespace serrate::kernels {

/// `Stored` may be narrower than the values of `M`.
template <class M, class Stored>
class RangeFolds {
 public:
  using State = typename M::State;

  SERRATE_INLINE explicit RangeFolds(const void* values)
      : values_(static_cast<const Stored*>(values)) {}

  SERRATE_INLINE State in_order(int begin, int end) const {
    // From the identity, so that negative zeros have one sum wherever they lie.
    const State start = M::locates && begin < end ? M::of(M::neutral, begin) : M::identity();
    return over<1>(start, begin, end);
  }

  /// A range of any length, on a CPU.
  State alone(int begin, int end) const {
    if (end - begin <= longest_in_order || !commutes) return in_order(begin, end);
    State parts[strands];
    for (int k = 0; k < strands; ++k) parts[k] = M::append(M::identity(), item(begin + k));
    for (begin += strands; begin + strands <= end; begin += strands) {
      prefetch_after(values_ + begin, 4096);
      prefetch_after(values_ + begin, 4096 + 64);
      for (int k = 0; k < strands; ++k) parts[k] = M::append(parts[k], item(begin + k));
    }
    for (int k = 0; k < end - begin; ++k) parts[k] = M::append(parts[k], item(begin + k));
    for (int half = strands / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) parts[k] = M::append(parts[k], parts[k + half]);
    }
    return parts[0];
  }

  /// A long range. The whole group must call this, and its first lane gets the result.
  template <class Team>
  SERRATE_INLINE State together(const Team& team, int begin, int end) const {
    static_assert(Team::group_size == strands);
    State state;
    if constexpr (commutes) {
      state = over<strands>(M::identity(), begin + team.lane(), end);
    } else {
      // The first of equal extremes wins, so each lane takes consecutive items: an odd number, to
      // avoid bank conflicts.
      const int each = divide_up(end - begin, strands) | 1;
      const int own = begin + team.lane() * each;
      state = in_order(own, smaller(own + each, end));
    }
    SERRATE_UNROLL
    for (int step = 1; step < strands; step *= 2) {
      const int lane = team.lane() + (commutes ? strands / 2 / step : step);
      State later = state;
      later.value = team.from_lane(state.value, lane);
      if constexpr (M::locates) later.at = team.from_lane(state.at, lane);
      state = M::append(state, later);
    }
    return state;
  }

 private:
  static constexpr int strands = 32;
  static constexpr bool commutes = !M::seeks_extreme;

  SERRATE_INLINE State item(int i) const { return M::of(values_[i], i); }

  template <int Step>
  SERRATE_INLINE State over(State state, int begin, int end) const {
    // A loop that the compiler unrolls takes longer to enter than a list of three takes to fold.
    constexpr int batch = Step == 1 ? 4 : 8;
    SERRATE_NO_UNROLL
    for (; begin + (batch - 1) * Step < end; begin += batch * Step) {
      SERRATE_UNROLL
      for (int k = 0; k < batch; ++k) state = M::append(state, item(begin + k * Step));
    }
    SERRATE_UNROLL
    for (int k = 0; k < batch - 1; ++k) {
      if (begin + k * Step < end) state = M::append(state, item(begin + k * Step));
    }
    return state;
  }

  const Stored* values_;
};

}  // namespace serrate::kernels

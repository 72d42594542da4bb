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
    if constexpr (M::locates) {
      return begin < end ? locate(begin, end) : M::identity();
    } else {
      if constexpr (M::seeks_extreme && has_quick_extreme<Stored>) {
        Stored best = M::neutral;
        each_item<1>(begin, end, [&](int i) { best = M::extreme(best, values_[i]); });
        if (best < 0 || best > 0) return {best};
      }
      return over<1>(begin, end);
    }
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

  /// A long range. The whole group must call this, and every lane gets the result.
  template <class Team>
  SERRATE_INLINE State together(const Team& team, int begin, int end) const {
    static_assert(Team::group_size == strands);
    if constexpr (commutes) {
      State state = over<strands>(begin + team.lane(), end);
      SERRATE_UNROLL
      for (int half = strands / 2; half > 0; half /= 2)
        state = M::append(state, {team.from_lane(state.value, team.lane() + half)});
      return {team.from_lane(state.value, 0)};
    } else {
      // The first of equal extremes wins, so each lane takes consecutive items: an odd number, to
      // avoid bank conflicts.
      const int each = divide_up<unsigned>(end - begin, strands) | 1U;
      const int own = begin + team.lane() * each;
      State state = in_order(own, smaller(own + each, end));
      auto best = state.value;
      SERRATE_UNROLL
      for (int half = strands / 2; half > 0; half /= 2)
        best = M::extreme(best, team.from_lane(best, team.lane() ^ half));
      const std::uint32_t winners = team.lanes_where(!M::beats(best, state.value));
      const int first = highest_bit(winners & -winners);
      state.value = team.from_lane(state.value, first);
      if constexpr (M::locates) state.at = team.from_lane(state.at, first);
      return state;
    }
  }

 private:
  static constexpr int strands = 32;
  static constexpr bool commutes = !M::seeks_extreme;

  SERRATE_INLINE State item(int i) const { return M::of(values_[i], i); }

  /// From the identity, so that negative zeros have one sum wherever they lie.
  template <int Step>
  SERRATE_INLINE State over(int begin, int end) const {
    State state = M::identity();
    each_item<Step>(begin, end, [&](int i) { state = M::append(state, item(i)); });
    return state;
  }

  /// Calls `function(i)` with the first of each four items, and gives the first of those left over.
  template <int Step, class Function>
  SERRATE_INLINE static int each_four(int begin, int end, const Function& function) {
    // A loop that the compiler unrolls takes longer to enter than a list of three takes to fold.
    SERRATE_NO_UNROLL
    for (; begin < end - 7 * Step; begin += 8 * Step) {
      function(begin);
      function(begin + 4 * Step);
    }
    if (begin < end - 3 * Step) {
      function(begin);
      begin += 4 * Step;
    }
    return begin;
  }

  template <int Step, class Function>
  SERRATE_INLINE static void each_left_over(int begin, int end, const Function& function) {
    SERRATE_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (begin + k * Step < end) function(begin + k * Step);
    }
  }

  template <int Step, class Function>
  SERRATE_INLINE static void each_item(int begin, int end, const Function& function) {
    const int rest = each_four<Step>(begin, end, [&](int first) {
      SERRATE_UNROLL
      for (int k = 0; k < 4; ++k) function(first + k * Step);
    });
    each_left_over<Step>(rest, end, function);
  }

  /// Finds the first four items that have the extreme of a range, and then looks among those.
  SERRATE_INLINE State locate(int begin, int end) const {
    State best = M::of(M::neutral, begin);
    const int rest = each_four<1>(begin, end, [&](int first) {
      const Stored* four = values_ + first;
      const Stored found = M::extreme(M::extreme(four[0], four[1]), M::extreme(four[2], four[3]));
      best = M::append(best, {found, first});
    });
    Stored found = M::neutral;
    each_left_over<1>(rest, end, [&](int i) { found = M::extreme(found, values_[i]); });
    best = M::append(best, {found, rest});
    int place = 3;
    SERRATE_UNROLL
    for (int k = 2; k >= 0; --k) {
      if (best.at + k < end && !M::beats(best.value, values_[best.at + k])) place = k;
    }
    return {best.value, best.at + place};
  }

  const Stored* values_;
};

}  // namespace serrate::kernels

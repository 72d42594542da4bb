// How a CPU thread folds the lists of its tile without branches. It cannot foresee where a list
// ends or which item wins, and each wrong guess costs more than the items of a short list do.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/cpu_vector.hpp"
#include "kernels/fold.hpp"
#include "kernels/range_folds.hpp"

namespace serrate::kernels {

/// `Monoid` in each lane of a vector, without positions.
template <Fold fold, class T>
struct LaneMonoid : CpuVector<T> {
  using Vector = CpuVector<T>;
  using Values = typename Vector::Values;
  using M = Monoid<fold, T, int>;

  static auto beats(Values challengers, Values holders) {
    return ~Vector::are_nan(holders) & (M::seeks_low ? Vector::not_at_least(challengers, holders)
                                                     : Vector::not_at_least(holders, challengers));
  }

  static Values append(Values a, Values b) {
    if constexpr (M::seeks_extreme) {
      return Vector::choose(beats(b, a), b, a);
    } else if constexpr (fold == Fold::sum) {
      return bit_cast<Values>(Vector::wrapping(a) + Vector::wrapping(b));
    } else {
      return bit_cast<Values>(Vector::wrapping(a) * Vector::wrapping(b));
    }
  }
};

template <Fold fold, class T>
class LaneFolds {
  using M = Monoid<fold, T, int>;
  using L = LaneMonoid<fold, T>;
  using Values = typename L::Values;
  using Words = typename L::Words;

 public:
  /// The lists that are folded side by side.
  static constexpr int lists = 4;
  using Result = std::conditional_t<M::locates, Index, T>;

  LaneFolds(const void* values, int items)
      : ranges_(values), values_(static_cast<const T*>(values)), items_(items) {}

  /// Folds the lists that `bounds` encloses, each in a lane and in order. Gives false, and does
  /// nothing, if one is long or a vector would reach past the tile.
  template <class Bound, class Out>
  [[gnu::always_inline]] bool side_by_side(const Bound* bounds, Out* results) const {
    constexpr int window = 4;
    int steps = 0;
    for (int i = 0; i < lists; ++i) steps = larger(steps, bounds[i + 1] - bounds[i]);
    if (steps > longest_in_order || bounds[lists - 1] + steps + window > items_) return false;

    std::array<Lanes, lists / lanes> vectors;
    for (int v = 0; v < lists / lanes; ++v) vectors[v].start(bounds + v * lanes);
    int step = 0;
    do {
      for (int v = 0; v < lists / lanes; ++v) {
        for (int k = 0; k < window; k += lanes)
          vectors[v].take(values_ + step + k, bounds + v * lanes);
      }
      step += window;
    } while (step < steps);
    for (int v = 0; v < lists / lanes; ++v) vectors[v].finish(results + v * lanes);
    return true;
  }

  /// Folds one range. An extreme does not depend on the order, so the lanes share its items.
  [[gnu::noinline]] typename M::State operator()(int begin, int end) const {
    if constexpr (!M::seeks_extreme) {
      return ranges_.alone(begin, end);
    } else {
      if (end - begin < lanes || std::is_same_v<T, std::int64_t>) return ranges_.alone(begin, end);
      Values best = L::load(values_ + end - lanes);
      Words nans = L::are_nan(best);
      for (int i = begin; i < end - lanes; i += lanes) {
        const Values items = L::load(values_ + i);
        best = (M::seeks_low ? items < best : items > best) ? items : best;
        nans |= L::are_nan(items);
      }
      if ((nans[0] | nans[1] | nans[2] | nans[3]) != 0) return ranges_.alone(begin, end);
      T value = best[0];
      for (int i = 1; i < lanes; ++i) {
        value = M::seeks_low ? smaller<T>(value, best[i]) : larger<T>(value, best[i]);
      }
      // Of two zeros, the first wins whatever their signs.
      if (std::is_floating_point_v<T> && value == 0) return ranges_.alone(begin, end);
      const T* found = M::locates ? std::find(values_ + begin, values_ + end, value) : values_;
      return M::of(value, static_cast<int>(found - values_));
    }
  }

 private:
  static constexpr int lanes = L::lanes;

  /// The folds of as many lists as a vector has lanes.
  struct Lanes {
    Values folded;
    Words lengths;
    Words left;
    Words left_at_best;

    template <class Bound>
    void start(const Bound* bounds) {
      folded = L::all(M::neutral);
      lengths = L::words([&](int lane) { return bounds[lane + 1] - bounds[lane]; });
      left = left_at_best = lengths;
    }

    /// Appends a vector's worth of items to each lane, if its list still has them.
    template <class Bound>
    [[gnu::always_inline]] void take(const T* values, const Bound* bounds) {
      typename L::Square rows;
      for (int lane = 0; lane < lanes; ++lane) rows[lane] = L::load(values + bounds[lane]);
      for (const Values loaded : L::transposed(rows)) {
        const Values items = L::choose(left > 0, loaded, L::all(M::neutral));
        if constexpr (M::locates)
          left_at_best = L::choose(L::beats(items, folded), left, left_at_best);
        folded = L::append(folded, items);
        left -= 1;
      }
    }

    template <class Out>
    void finish(Out* results) const {
      if constexpr (M::locates) {
        const Words places = (lengths - left_at_best) | (lengths == 0);
        for (int lane = 0; lane < lanes; ++lane) results[lane] = L::word(places, lane);
      } else {
        L::store(results, folded);
      }
    }
  };

  RangeFolds<M, T> ranges_;
  const T* values_;
  int items_;
};

}  // namespace serrate::kernels

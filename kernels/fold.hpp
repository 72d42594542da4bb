// The monoids by which lists are reduced. NaN wins every minimum and maximum, as in NumPy.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/arithmetic.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

using abi::Fold;

/// A list of at most this many items is folded in order, from the identity, by every kernel. So its
/// result has the same bits wherever the list lies.
inline constexpr int longest_in_order = 64;

/// Whether the result of a fold depends on the order of its steps.
constexpr bool rounds(Fold fold, abi::Lane lane) {
  return (fold == Fold::sum || fold == Fold::product) &&
         (lane == abi::Lane::f32 || lane == abi::Lane::f64);
}

template <Fold fold, class T, class Position>
struct Monoid {
  static constexpr bool rounds = kernels::rounds(fold, abi::lane_of(dtype_of<T>));
  static constexpr bool locates = fold == Fold::argmin || fold == Fold::argmax;
  static constexpr bool seeks_extreme = fold != Fold::sum && fold != Fold::product;
  static constexpr bool seeks_low = fold == Fold::min || fold == Fold::argmin;

  struct Plain {
    T value;
  };
  struct Located {
    T value;
    Position at;
  };
  using State = std::conditional_t<locates, Located, Plain>;

  /// Any real position wins a tie against this one.
  static constexpr Position no_position = std::numeric_limits<Position>::max();

  static constexpr T neutral = [] {
    using Limits = std::numeric_limits<T>;
    if (!seeks_extreme) return T(fold == Fold::product);
    if (Limits::has_infinity) return seeks_low ? Limits::infinity() : T(-Limits::infinity());
    return seeks_low ? Limits::max() : Limits::lowest();
  }();

  SERRATE_INLINE static State of(T value, [[maybe_unused]] Position at) {
    if constexpr (locates) {
      return {value, at};
    } else {
      return {value};
    }
  }

  SERRATE_INLINE static State identity() { return of(neutral, no_position); }

  /// Combines two states, where `b` covers later items than `a`, which is not the identity.
  SERRATE_INLINE static State append(State a, State b) {
    if constexpr (fold == Fold::sum) {
      return {apply<Op::add>(a.value, b.value)};
    } else if constexpr (fold == Fold::product) {
      return {apply<Op::multiply>(a.value, b.value)};
    } else {
      return beats(b.value, a.value) ? b : a;
    }
  }

  /// Combines any two states.
  SERRATE_INLINE static State merge(State a, State b) {
    if constexpr (locates) {
      if (b.at < a.at) return append(b, a);
    }
    return append(a, b);
  }

  /// The extreme of two values. It may differ from that of `append` in the sign of a zero or the
  /// bits of a NaN.
  SERRATE_INLINE static T extreme(T a, T b) {
    if constexpr (has_quick_extreme<T>) {
      return quick_extreme<seeks_low>(a, b);
    } else {
      return beats(b, a) ? b : a;
    }
  }

  SERRATE_INLINE static bool beats(T challenger, T holder) {
    const bool loses = seeks_low ? challenger >= holder : challenger <= holder;
    return !loses && !is_nan(holder);
  }
};

/// Calls `function(zero)` with the type of a lane other than `u64`.
template <class Function>
SERRATE_INLINE void with_ordered_lane(abi::Lane lane, const Function& function) {
  switch (lane) {
    case abi::Lane::f32: return function(float{});
    case abi::Lane::f64: return function(double{});
    case abi::Lane::i32: return function(std::int32_t{});
    case abi::Lane::i64:
    case abi::Lane::u64: break;
  }
  function(std::int64_t{});
}

/// Calls `function(constant, zero)` with `fold` as a compile-time constant and the lane's type.
template <class Function>
SERRATE_INLINE void with_fold(Fold fold, abi::Lane lane, const Function& function) {
  const auto typed = [&](auto constant) {
    with_ordered_lane(lane, [&](auto zero) { function(constant, zero); });
  };
  switch (fold) {
    case Fold::sum: return typed(std::integral_constant<Fold, Fold::sum>{});
    case Fold::product: return typed(std::integral_constant<Fold, Fold::product>{});
    case Fold::min: return typed(std::integral_constant<Fold, Fold::min>{});
    case Fold::max: return typed(std::integral_constant<Fold, Fold::max>{});
    case Fold::argmin: return typed(std::integral_constant<Fold, Fold::argmin>{});
    case Fold::argmax: break;
  }
  typed(std::integral_constant<Fold, Fold::argmax>{});
}

}  // namespace serrate::kernels

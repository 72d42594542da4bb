// The monoids by which lists are reduced. NaN wins every minimum and maximum, as in NumPy.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/arithmetic.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

using abi::Fold;

template <Fold fold, class T, class Position>
struct Monoid {
  static constexpr bool locates = fold == Fold::argmin || fold == Fold::argmax;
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
    if (fold == Fold::sum || fold == Fold::product) return T(fold == Fold::product);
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

 private:
  SERRATE_INLINE static bool beats(T challenger, T holder) {
    const bool loses = seeks_low ? challenger >= holder : challenger <= holder;
    return !loses && !is_nan(holder);
  }
};

/// Calls `function(constant, zero)` with `fold` as a compile-time constant and the lane's type.
template <class Function>
SERRATE_INLINE void with_fold(Fold fold, abi::Lane lane, const Function& function) {
  const auto typed = [&](auto constant) {
    switch (lane) {
      case abi::Lane::f32: return function(constant, float{});
      case abi::Lane::f64: return function(constant, double{});
      case abi::Lane::i32: return function(constant, std::int32_t{});
      default: return function(constant, std::int64_t{});
    }
  };
  switch (fold) {
    case Fold::sum: return typed(std::integral_constant<Fold, Fold::sum>{});
    case Fold::product: return typed(std::integral_constant<Fold, Fold::product>{});
    case Fold::min: return typed(std::integral_constant<Fold, Fold::min>{});
    case Fold::max: return typed(std::integral_constant<Fold, Fold::max>{});
    case Fold::argmin: return typed(std::integral_constant<Fold, Fold::argmin>{});
    default: return typed(std::integral_constant<Fold, Fold::argmax>{});
  }
}

}  // namespace serrate::kernels

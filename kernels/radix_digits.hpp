// Which digits a radix sort must go through. They are chosen on the device, so nothing waits.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/key_order.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// Consecutive parts of the items, one for each team.
struct Parts {
  Index items;
  Index part_items;

  SERRATE_INLINE Index count() const { return divide_up(items, part_items); }
  SERRATE_INLINE Range operator[](Index part) const {
    return {part * part_items, smaller((part + 1) * part_items, items)};
  }
};

/// How the keys of one sort are compared. `Bits` is the signed integer of their width.
template <class Bits, bool AreReals>
struct KeyKind {
  using Key = Bits;
  using Unsigned = std::make_unsigned_t<Bits>;
  static constexpr bool are_reals = AreReals;

  SERRATE_INLINE static Key ordered(Key key) { return AreReals ? order_of_real(key) : key; }
};

/// One digit of the distance of a key from the lowest.
template <class Kind>
struct Digit {
  using Unsigned = typename Kind::Unsigned;

  Unsigned lowest;
  int shift;
  int bits;

  SERRATE_INLINE int values() const { return 1 << bits; }
  SERRATE_INLINE unsigned operator()(typename Kind::Key key) const {
    const Unsigned distance = static_cast<Unsigned>(Kind::ordered(key)) - lowest;
    return static_cast<unsigned>(distance >> shift) & static_cast<unsigned>(values() - 1);
  }
};

/// The digits cover the bits that vary among the distances, in equal shares.
template <class Kind>
struct Digits {
  Digit<Kind> first;
  int count;

  SERRATE_INLINE Digit<Kind> operator[](int pass) const {
    return {first.lowest, first.shift + pass * first.bits, first.bits};
  }
};

/// What some keys have in common.
template <class Kind>
struct KeySpread {
  using Key = typename Kind::Key;
  using Unsigned = typename Kind::Unsigned;
  static constexpr Key highest_key = std::numeric_limits<Key>::max();

  Key lowest = highest_key;
  Key highest = ~highest_key;
  /// The bits in which a key differs from the sort's first.
  Key varying = 0;

  SERRATE_INLINE void join(const KeySpread& other) {
    lowest = smaller(lowest, other.lowest);
    highest = larger(highest, other.highest);
    varying |= other.varying;
  }

  /// Joins those of all threads, for the thread of rank 0.
  template <class Team>
  SERRATE_INLINE void join_team(const Team& team) {
    auto* spreads = team.scratch().template take<KeySpread>(Team::size);
    for (int half = Team::size / 2; half > 0; half /= 2) {
      spreads[team.rank()] = *this;
      team.barrier();
      if (team.rank() < half) join(spreads[team.rank() + half]);
      team.barrier();
    }
  }

  /// There is always one digit, so that equal keys are still moved to the result.
  SERRATE_INLINE Digits<Kind> digits(int widest) const {
    const auto base = static_cast<Unsigned>(lowest);
    if (varying == 0) return {{base, 0, 1}, 1};
    const int shift = lowest_bit(static_cast<Unsigned>(varying));
    int bits = 0;
    for (Unsigned rest = (static_cast<Unsigned>(highest) - base) >> shift; rest != 0; rest >>= 1U)
      ++bits;
    const int count = divide_up(bits, widest);
    return {{base, shift, divide_up(bits, count)}, count};
  }
};

template <class Kind>
struct SurveyKeys {
  static constexpr Load load = Load::light;

  Parts parts;
  const typename Kind::Key* keys;
  KeySpread<Kind>* spreads;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index part) const {
    const Range range = parts[part];
    const auto* from = keys + range.begin;
    const auto first = Kind::ordered(keys[0]);
    KeySpread<Kind> spread;
    share(team, range.end - range.begin, [&](Index i) {
      const auto key = Kind::ordered(from[i]);
      spread.join({key, key, key ^ first});
    });
    spread.join_team(team);
    if (team.rank() == 0) spreads[part] = spread;
  }
};

template <class Kind>
struct ChooseDigits {
  const KeySpread<Kind>* spreads;
  Index parts;
  int widest;
  Digits<Kind>* digits;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index /*tile*/) const {
    KeySpread<Kind> spread;
    share(team, parts, [&](Index part) { spread.join(spreads[part]); });
    spread.join_team(team);
    if (team.rank() == 0) *digits = spread.digits(widest);
  }
};

}  // namespace serrate::kernels

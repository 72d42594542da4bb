// Stable sort of one long list, from its lowest varying digit to its highest. In each pass every
// team counts the digits of its part, the counts become places, and every team moves its part
// there.
#pragma once

#include <cstdint>

#include "kernels/radix_digits.hpp"
#include "kernels/radix_tile.hpp"

namespace serrate::kernels {

/// What the three kernels of a pass share. A pass beyond the last digit does nothing.
template <class Kind>
struct RadixPass {
  using Key = typename Kind::Key;
  using Side = RadixSide<Key>;

  Parts parts;
  const Digits<Kind>* digits;
  int number;
  const Key* given;
  Side result;
  /// The passes before the last write these in turn.
  Side even;
  Side odd;
  /// For each value of the digit, a count for each part; and their total.
  Index* counts;
  Index* totals;

  SERRATE_INLINE bool is_needed() const { return number < digits->count; }
  SERRATE_INLINE Digit<Kind> digit() const { return (*digits)[number]; }
  SERRATE_INLINE Index& count(int value, Index part) const {
    return counts[value * parts.count() + part];
  }

  /// Once the counts have become running totals.
  SERRATE_INLINE Index own_count(int value, Index part) const {
    return (part + 1 < parts.count() ? count(value, part + 1) : totals[value]) - count(value, part);
  }

  SERRATE_INLINE const Key* keys() const { return number == 0 ? given : after(number - 1).keys; }
  SERRATE_INLINE abi::Positions order() const {
    return number == 0 ? abi::Positions{nullptr, result.order.narrow} : after(number - 1).order;
  }
  SERRATE_INLINE Side after(int pass) const {
    const int left = digits->count - 1 - pass;
    return left == 0 ? result : left % 2 == 0 ? even : odd;
  }
};

/// Turns `count` numbers into the totals of those before them, and gives the last thread their sum.
template <class Team>
SERRATE_INLINE Index total_before(const Team& team, const Index* from, Index* to, Index count) {
  const Index each = divide_up<Index>(count, Team::size);
  const Index begin = team.rank() * each;
  const Index end = smaller(begin + each, count);
  Index total = 0;
  if constexpr (Team::size > 1) {
    for (Index i = begin; i < end; ++i) total += from[i];
    total = team.sum_before(total);
  }
  for (Index i = begin; i < end; ++i) {
    const Index own = from[i];
    to[i] = total;
    total += own;
  }
  return total;
}

template <class Kind>
struct CountDigits {
  static constexpr Load load = Load::light;

  RadixPass<Kind> pass;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index part) const {
    if (!pass.is_needed()) return;
    const Digit<Kind> digit = pass.digit();
    const Range range = pass.parts[part];
    const auto* keys = pass.keys() + range.begin;
    auto* counts = team.scratch().template take<std::uint32_t>(digit.values());
    share(team, digit.values(), [&](int value) { counts[value] = 0; });
    team.barrier();
    Index done = 0;
    // A GPU's thread starts several loads before it waits for one, and a CPU's are vectorised.
    constexpr int each = Team::size == 1 ? 32 : 8;
    for (; done + each * Team::size <= range.end - range.begin; done += each * Team::size) {
      unsigned held[each];
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) held[k] = digit(keys[done + k * Team::size + team.rank()]);
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) team.increment(counts + held[k]);
    }
    share(team, range.end - range.begin - done,
          [&](Index i) { team.increment(counts + digit(keys[done + i])); });
    team.barrier();
    share(team, digit.values(), [&](int value) { pass.count(value, part) = counts[value]; });
  }
};

/// A team for each value of the digit.
template <class Kind>
struct TotalDigits {
  static constexpr Load load = Load::light;

  RadixPass<Kind> pass;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index value) const {
    if (!pass.is_needed() || value >= pass.digit().values()) return;
    Index* counts = &pass.count(static_cast<int>(value), 0);
    const Index total = total_before(team, counts, counts, pass.parts.count());
    if (team.rank() == Team::size - 1) pass.totals[value] = total;
  }
};

template <class Kind>
struct MoveByDigit {
  using Key = typename Kind::Key;
  using Side = typename RadixPass<Kind>::Side;
  static constexpr int batch_items = 128;

  RadixPass<Kind> pass;

  template <class Team>
  std::size_t scratch(int values) const {
    if constexpr (Team::size == 1) {
      return Carver::bytes<Index>(values);
    } else {
      return RadixTile<Kind, Team>::scratch(pass.result.order.address != nullptr);
    }
  }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index part) const {
    if (!pass.is_needed()) return;
    const Digit<Kind> digit = pass.digit();
    if constexpr (Team::size > 1) {
      move_tiles(team, digit, part);
    } else {
      // For each value of the digit, where this part's next such item goes.
      auto* next = team.scratch().template take<Index>(digit.values());
      total_before(team, pass.totals, next, digit.values());
      for (int value = 0; value < digit.values(); ++value) next[value] += pass.count(value, part);
      pass.result.order.narrow ? move_items<std::int32_t>(digit, part, next)
                               : move_items<Index>(digit, part, next);
    }
  }

  template <class Position>
  SERRATE_INLINE void move_items(Digit<Kind> digit, Index part, Index* next) const {
    const Key* keys = pass.keys();
    const auto* order = static_cast<const Position*>(pass.order().address);
    Side to = pass.after(pass.number);
    if (!Kind::are_reals && pass.digits->count == 1 && to.keys != nullptr) {
      write_known_keys(digit, part, next, to.keys);
      to.keys = nullptr;
    }
    const Range range = pass.parts[part];
    auto* to_order = static_cast<Position*>(to.order.address);
    // A load of `next` would wait for every earlier store whose place comes from there. So each
    // step has a loop of its own, and that of the digits is then vectorised too.
    for (Index first = range.begin; first < range.end; first += batch_items) {
      const auto count = static_cast<int>(smaller<Index>(batch_items, range.end - first));
      unsigned values[batch_items];
      Index places[batch_items];
      for (int i = 0; i < count; ++i) values[i] = digit(keys[first + i]);
      for (int i = 0; i < count; ++i) places[i] = next[values[i]]++;
      if (to.keys != nullptr) {
        for (int i = 0; i < count; ++i) store_ahead(to.keys + places[i], keys[first + i]);
      }
      if (to_order == nullptr) continue;
      for (int i = 0; i < count; ++i) {
        store_ahead(to_order + places[i],
                    order != nullptr ? order[first + i] : static_cast<Position>(first + i));
      }
    }
  }

  /// Integers that differ in only one digit follow from it, and need not be moved one by one.
  SERRATE_INLINE void write_known_keys(Digit<Kind> digit, Index part, const Index* firsts,
                                       Key* sorted) const {
    for (int value = 0; value < digit.values(); ++value) {
      const auto distance = static_cast<typename Kind::Unsigned>(value) << digit.shift;
      const Index end = firsts[value] + pass.own_count(value, part);
      for (Index i = firsts[value]; i < end; ++i)
        sorted[i] = static_cast<Key>(digit.lowest + distance);
    }
  }

  /// A CPU cannot foresee so many streams of stores, and would wait at each new cache line.
  template <class T>
  SERRATE_INLINE static void store_ahead(T* to, T value) {
    *to = value;
    prefetch_after(to, 64);
  }

  template <class Team>
  SERRATE_INLINE void move_tiles(const Team& team, Digit<Kind> digit, Index part) const {
    using Tile = RadixTile<Kind, Team>;
    const int value = team.rank();
    const bool occurs = value < digit.values();
    const Index before = team.sum_before(occurs ? pass.totals[value] : 0);
    Tile tile(team, digit, occurs ? before + pass.count(value, part) : 0);
    const RadixSide<const Key> from{pass.keys(), pass.order()};
    const Side to = pass.after(pass.number);
    const Range range = pass.parts[part];
    for (Index first = range.begin; first < range.end; first += Tile::items) {
      const auto left = static_cast<int>(smaller<Index>(2 * Tile::items, range.end - first));
      if (value == 0 && left > Tile::items)
        team.prefetch(from.keys + first + Tile::items, (left - Tile::items) * sizeof(Key));
      if (value == 0 && from.order.address != nullptr && from.order.narrow) {
        team.prefetch(static_cast<const std::int32_t*>(from.order.address) + first,
                      smaller(left, int{Tile::items}) * sizeof(std::int32_t));
      }
      tile.move(from, to, first, smaller(left, int{Tile::items}));
    }
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::RadixSort> {
  static std::size_t workspace(const abi::RadixSort& job) {
    const Index parts = parts_of(job).count();
    const std::size_t keys = Carver::bytes<char>(job.items * (abi::is_wide(job.lane) ? 8 : 4));
    return Carver::bytes<Digits<Widest>>(1) + Carver::bytes<KeySpread<Widest>>(parts) +
           Carver::bytes<Index>(values * parts) + Carver::bytes<Index>(values) +
           (job.sorted != nullptr ? keys : 2 * keys) +
           (job.order.address != nullptr ? job.items * (job.order.narrow ? 4 : 8) : 0);
  }

  static void run(const Launcher& launcher, const abi::RadixSort& job, void* block) {
    const Carver workspace(block);
    switch (job.lane) {
      case abi::Lane::f32: return sort<KeyKind<std::int32_t, true>>(launcher, job, workspace);
      case abi::Lane::i32: return sort<KeyKind<std::int32_t, false>>(launcher, job, workspace);
      case abi::Lane::f64: return sort<KeyKind<std::int64_t, true>>(launcher, job, workspace);
      case abi::Lane::i64:
      case abi::Lane::u64: return sort<Widest>(launcher, job, workspace);
    }
  }

 private:
  using Team = typename Launcher::Team;
  using MovingTeam = typename Launcher::RadixTeam;
  using Widest = KeyKind<std::int64_t, false>;
  static constexpr int bits = Launcher::digit_bits;
  static constexpr int values = 1 << bits;

  /// A part has many items for each value of a digit, and fewer than a counter holds.
  static Parts parts_of(const abi::RadixSort& job) {
    const Index unit = Team::size == 1
                           ? 32 * values
                           : MovingTeam::size * radix_thread_items(abi::is_wide(job.lane) ? 8 : 4);
    const Index most_units = INT32_MAX / unit;
    const Index units = divide_up(job.items, Launcher::enough_teams * unit);
    return {job.items, smaller(units, most_units) * unit};
  }

  template <class Kind>
  static void sort(const Launcher& launcher, const abi::RadixSort& job, Carver workspace) {
    using Key = typename Kind::Key;
    const Parts parts = parts_of(job);
    auto* digits = workspace.take<Digits<Kind>>(1);
    auto* spreads = workspace.take<KeySpread<Kind>>(parts.count());
    auto* sorted = static_cast<Key*>(job.sorted);
    RadixPass<Kind> pass{};
    pass.parts = parts;
    pass.digits = digits;
    pass.given = static_cast<const Key*>(job.keys);
    pass.counts = workspace.take<Index>(values * parts.count());
    pass.totals = workspace.take<Index>(values);
    pass.result = {sorted, job.order};
    pass.even = {sorted != nullptr ? sorted : workspace.take<Key>(job.items), job.order};
    pass.odd.keys = workspace.take<Key>(job.items);
    pass.odd.order = {job.order.address != nullptr ? workspace.rest() : nullptr, job.order.narrow};

    const std::size_t joined = Carver::bytes<KeySpread<Kind>>(Team::size);
    launcher.tiles("serrate::radix::survey", parts.count(), joined,
                   SurveyKeys<Kind>{parts, pass.given, spreads});
    launcher.tiles("serrate::radix::digits", 1, joined,
                   ChooseDigits<Kind>{spreads, parts.count(), bits, digits});
    for (; pass.number < divide_up(8 * int{sizeof(Key)}, bits); ++pass.number) {
      launcher.tiles("serrate::radix::count", parts.count(), Carver::bytes<std::uint32_t>(values),
                     CountDigits<Kind>{pass});
      launcher.tiles("serrate::radix::total", values, 0, TotalDigits<Kind>{pass});
      const MoveByDigit<Kind> move{pass};
      launcher.template tiles<MovingTeam>("serrate::radix::move", parts.count(),
                                          move.template scratch<MovingTeam>(values), move);
    }
  }
};

}  // namespace serrate::kernels

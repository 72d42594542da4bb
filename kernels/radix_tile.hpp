// How a large team moves one tile of a radix sort. It first orders the tile by its digits in
// scratch, so that neighbouring threads write neighbouring places.
#pragma once

#include <cstdint>

#include "kernels/radix_digits.hpp"

namespace serrate::kernels {

/// The keys that a thread holds in registers.
constexpr int radix_thread_items(std::size_t key_bytes) { return key_bytes == 4 ? 16 : 12; }

/// Keys, and the position that each came from. Without an `order`, items are read as their own
/// positions; and what is null is not written.
template <class Key>
struct RadixSide {
  Key* keys;
  abi::Positions order;
};

/// The team has a thread for each value of a digit.
template <class Kind, class Team>
class RadixTile {
  using Key = typename Kind::Key;
  static constexpr int each = radix_thread_items(sizeof(Key));
  static constexpr int values = Team::size;
  static_assert(values == 256);

 public:
  static constexpr int items = each * Team::size;

  static std::size_t scratch(bool moves_order) {
    return Carver::bytes<Index>(values) + Carver::bytes<std::uint16_t>(Team::groups * values) +
           Carver::bytes<Key>(items) + Carver::bytes<std::int32_t>(moves_order ? items : 0);
  }

  /// `next` is where the first item goes whose digit is the thread's rank.
  SERRATE_INLINE RadixTile(const Team& team, Digit<Kind> digit, Index next)
      : team_(team), digit_(digit), next_(next) {
    Carver carver = team.scratch();
    distances_ = carver.take<Index>(values);
    counters_ = carver.take<std::uint16_t>(Team::groups * values);
    keys_ = carver.take<Key>(items);
    positions_ = static_cast<std::int32_t*>(carver.rest());
  }

  /// Moves `count` items from `first` on. Only the last tile of a team may be short.
  SERRATE_INLINE void move(RadixSide<const Key> from, RadixSide<Key> to, Index first, int count) {
    count == items ? move<true>(from, to, first, items) : move<false>(from, to, first, count);
  }

 private:
  template <bool IsFull>
  SERRATE_INLINE void move(RadixSide<const Key> from, RadixSide<Key> to, Index first, int count) {
    // A group takes consecutive items, in rows as wide as itself.
    const int own = team_.group() * Team::group_size * each + team_.lane();
    const auto is_item = [&](int k) { return IsFull || k * Team::group_size < count - own; };
    Key keys[each];
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k)
      keys[k] = is_item(k) ? (from.keys + first + own)[k * Team::group_size] : 0;

    // The digit, above the number of the group's earlier items that have it.
    std::uint32_t ranks[each];
    std::uint16_t* counters = counters_ + team_.group() * values;
    clear(counters);
    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) {
      const unsigned value = is_item(k) ? digit_(keys[k]) : values - 1;
      ranks[k] = value << 16U | rank_among(counters, value);
    }
    team_.barrier();
    total_counters();
    team_.barrier();

    SERRATE_UNROLL
    for (int k = 0; k < each; ++k) {
      ranks[k] = counters[ranks[k] >> 16U] + (ranks[k] & 0xffffU);
      keys_[ranks[k]] = keys[k];
    }
    // Scratch holds a narrow position itself, and otherwise the item's number in the tile.
    const bool holds_positions = from.order.address != nullptr && from.order.narrow;
    if (to.order.address != nullptr) {
      const auto* order = static_cast<const std::int32_t*>(from.order.address);
      std::int32_t positions[each];
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) {
        const int item = own + k * Team::group_size;
        positions[k] = holds_positions && is_item(k) ? (order + first)[item] : item;
      }
      SERRATE_UNROLL
      for (int k = 0; k < each; ++k) positions_[ranks[k]] = positions[k];
    }
    team_.barrier();

    const auto store = [&](const auto& store_item) {
      SERRATE_UNROLL_4
      for (int k = 0; k < each; ++k) {
        const int i = k * Team::size + team_.rank();
        if (IsFull || i < count) store_item(distances_[digit_(keys_[i])] + i, i);
      }
    };
    if (to.order.address == nullptr) {
      store([&](Index place, int i) { to.keys[place] = keys_[i]; });
    } else if (to.order.narrow) {
      const auto origin = static_cast<std::int32_t>(holds_positions ? 0 : first);
      store([&](Index place, int i) {
        if (to.keys != nullptr) to.keys[place] = keys_[i];
        static_cast<std::int32_t*>(to.order.address)[place] = origin + positions_[i];
      });
    } else {
      store([&](Index place, int i) {
        if (to.keys != nullptr) to.keys[place] = keys_[i];
        const Index item = first + positions_[i];
        to.order.set(place, from.order.address != nullptr ? from.order[item] : item);
      });
    }
  }

  SERRATE_INLINE void clear(std::uint16_t* counters) const {
    struct alignas(16) Row {
      std::uint16_t counts[values / Team::group_size];
    };
    static_cast<Row*>(static_cast<void*>(counters))[team_.lane()] = Row{};
  }

  /// Counts each lane's `value`, and gives how often the group has counted it before.
  SERRATE_INLINE std::uint32_t rank_among(std::uint16_t* counters, unsigned value) const {
    const std::uint32_t alike = team_.lanes_alike(value);
    team_.group_barrier();
    const std::uint32_t rank = counters[value] + popcount_narrow(alike & ~(~0U << team_.lane()));
    team_.group_barrier();
    if (alike >> team_.lane() == 1) counters[value] = static_cast<std::uint16_t>(rank + 1);
    return rank;
  }

  /// Turns each count into the place in the tile of the first such item.
  SERRATE_INLINE void total_counters() {
    std::uint16_t* column = counters_ + team_.rank();
    int total = 0;
    SERRATE_UNROLL
    for (int group = 0; group < Team::groups; ++group) total += column[group * values];
    auto place = team_.sum_before(total);
    distances_[team_.rank()] = next_ - place;
    next_ += total;
    SERRATE_UNROLL
    for (int group = 0; group < Team::groups; ++group) {
      const int count = column[group * values];
      column[group * values] = static_cast<std::uint16_t>(place);
      place += count;
    }
  }

  Team team_;
  Digit<Kind> digit_;
  Index next_;
  /// For each value, from the place of such an item in the tile to its place in the result.
  Index* distances_;
  /// For each group and value.
  std::uint16_t* counters_;
  Key* keys_;
  std::int32_t* positions_;
};

}  // namespace serrate::kernels

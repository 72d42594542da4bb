// The first few items of each short list in the order of a stable sort, found without sorting.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/key_order.hpp"
#include "kernels/short_lists.hpp"

namespace serrate::kernels {

template <class Key>
struct LeadingTile {
  abi::Leading job;
  MergePath path;

  static constexpr Load load = ShortLists<Key>::load;

  struct Item {
    Key key;
    int at;
  };
  struct Pair {
    Item first;
    Item second;
  };

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const ShortLists<Key> lists(team, path, number, job.keys);
    const bool are_reals = job.lane == abi::Lane::f32 || job.lane == abi::Lane::f64;
    const auto reversal = static_cast<Key>(job.descends ? -1 : 0);
    const auto sign = static_cast<Key>(reversal & std::numeric_limits<Key>::min());
    if (are_reals) {
      choose(team, lists, [=](Key bits) { return order_of_real<Key>(bits ^ sign); });
    } else {
      choose(team, lists, [=](Key bits) { return bits ^ reversal; });
    }
  }

  template <class Team, class Order>
  SERRATE_INLINE void choose(const Team& team, const ShortLists<Key>& lists,
                             const Order& order_of) const {
    const Index* starts = job.starts + lists.tile.first_list;
    lists.each(team, job.has_failed, [&](int list, int begin, int end) {
      const Index start = starts[list];
      const auto count = static_cast<int>(starts[list + 1] - start);
      const auto key_at = [&](int i) { return order_of(lists.items[i]); };
      Pair found = first_two(key_at, begin, end, [](Item) { return true; });
      SERRATE_NO_UNROLL
      for (int done = 0; done < count; done += 2) {
        if (done > 0) {
          found = first_two(key_at, begin, end, [last = found.second](Item item) {
            return item.key > last.key || (item.key == last.key && item.at > last.at);
          });
        }
        give(lists, start + done, found.first.at);
        if (done + 1 < count) give(lists, start + done + 1, found.second.at);
      }
    });
  }

  /// One sweep finds the first two in order among the items that are `eligible`.
  template <class Keys, class Eligible>
  SERRATE_INLINE static Pair first_two(const Keys& key_at, int begin, int end,
                                       const Eligible& eligible) {
    Item first{std::numeric_limits<Key>::max(), begin};
    Item second = first;
    // From the end, so that the earlier of equal keys wins.
    SERRATE_NO_UNROLL
    for (int i = end - 1; i >= begin; --i) {
      const Item item{key_at(i), i};
      const bool counts = eligible(item);
      const bool beats_first = counts && item.key <= first.key;
      const bool beats_second = counts && item.key <= second.key;
      second = either(beats_first, first, either(beats_second, item, second));
      first = either(beats_first, item, first);
    }
    return {first, second};
  }

  SERRATE_INLINE static Item either(bool holds, Item a, Item b) {
    return {holds ? a.key : b.key, holds ? a.at : b.at};
  }

  SERRATE_INLINE void give(const ShortLists<Key>& lists, Index place, int item) const {
    if (job.chosen != nullptr) {
      static_cast<Key*>(job.chosen)[place] = lists.items[item];
    } else {
      job.positions.set(place, lists.tile.first_item + item);
    }
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Leading>
    : OnShortLists<Launcher, abi::Leading, LeadingTile, std::int32_t, std::int64_t> {};

}  // namespace serrate::kernels

// The first few items of each short list in the order of a stable sort, found without sorting.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/short_lists.hpp"

namespace serrate::kernels {

template <class Key>
struct LeadingTile {
  abi::Leading job;
  MergePath path;

  static constexpr Load load = ShortLists<Key>::load;

  using Real = std::conditional_t<sizeof(Key) == sizeof(float), float, double>;

  template <class T>
  struct Item {
    T key;
    int at;
  };
  template <class T>
  struct Pair {
    Item<T> first;
    Item<T> second;
  };

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const ShortLists<Key> lists(team, path, number, job.keys);
    if (job.lane == abi::Lane::f32 || job.lane == abi::Lane::f64) {
      const Real sign = job.descends ? -1 : 1;
      choose<Real>(team, lists, [=](Key bits) { return sign * bit_cast<Real>(bits); });
    } else {
      const Key reversal = job.descends ? -1 : 0;
      choose<Key>(team, lists, [=](Key bits) { return bits ^ reversal; });
    }
  }

  /// NaN is lowest, as in a sort.
  template <class T>
  SERRATE_INLINE static bool at_most(T a, T b) {
    return a <= b || is_nan(a);
  }

  template <class T, class Team, class Order>
  SERRATE_INLINE void choose(const Team& team, const ShortLists<Key>& lists,
                             const Order& order_of) const {
    const Index* starts = job.starts + lists.tile.first_list;
    lists.each(team, job.has_failed, [&](int list, int begin, int end) {
      const Index start = starts[list];
      const auto count = static_cast<int>(starts[list + 1] - start);
      const auto key_at = [&](int i) { return order_of(lists.items[i]); };
      Pair<T> found = first_two<T>(key_at, begin, end, [](Item<T>) { return true; });
      SERRATE_NO_UNROLL
      for (int done = 0; done < count; done += 2) {
        if (done > 0) {
          found = first_two<T>(key_at, begin, end, [last = found.second](Item<T> item) {
            return item.at > last.at ? at_most(last.key, item.key) : !at_most(item.key, last.key);
          });
        }
        give(lists, start + done, found.first.at);
        if (done + 1 < count) give(lists, start + done + 1, found.second.at);
      }
    });
  }

  /// One sweep finds the first two in order among the items that are `eligible`.
  template <class T, class Keys, class Eligible>
  SERRATE_INLINE static Pair<T> first_two(const Keys& key_at, int begin, int end,
                                          const Eligible& eligible) {
    Item<T> first{Monoid<Fold::min, T, int>::neutral, begin};
    Item<T> second = first;
    // From the end, so that the earlier of equal keys wins.
    SERRATE_NO_UNROLL
    for (int i = end - 1; i >= begin; --i) {
      const Item<T> item{key_at(i), i};
      const bool counts = eligible(item);
      const bool beats_first = counts && at_most(item.key, first.key);
      const bool beats_second = counts && at_most(item.key, second.key);
      second = either(beats_first, first, either(beats_second, item, second));
      first = either(beats_first, item, first);
    }
    return {first, second};
  }

  template <class T>
  SERRATE_INLINE static Item<T> either(bool holds, Item<T> a, Item<T> b) {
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

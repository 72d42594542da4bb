// Softmax of short lists in one pass, with the bits that its two folds and two maps would give.
#pragma once

#include <cmath>

#include "kernels/range_folds.hpp"
#include "kernels/short_lists.hpp"

namespace serrate::kernels {

template <class T>
struct SoftmaxTile {
  abi::Softmax job;
  MergePath path;

  static constexpr Load load = ShortLists<T>::load;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const ShortLists<T> lists(team, path, number, job.values);
    lists.each(team, job.has_failed,
               [&](int, int begin, int end) { normalize(lists.items, begin, end); });
    team.barrier();
    const int first = lists.bounds[0];
    T* results = static_cast<T*>(job.results) + lists.tile.first_item + first;
    share(team, lists.bounds[lists.tile.lists] - first,
          [own = lists.items + first, results](int i) { results[i] = own[i]; });
  }

  SERRATE_INLINE static void normalize(T* items, int begin, int end) {
    const T largest = RangeFolds<Monoid<Fold::max, T, int>, T>(items).in_order(begin, end).value;
    const T peak = std::isfinite(largest) ? largest : 0;
    T sum = 0;
    SERRATE_NO_UNROLL
    for (int i = begin; i < end; ++i) {
      items[i] = apply<Op::exp>(items[i] - peak, T{});
      sum = apply<Op::add>(sum, items[i]);
    }
    SERRATE_NO_UNROLL
    for (int i = begin; i < end; ++i) items[i] = apply<Op::divide>(items[i], sum);
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Softmax>
    : OnShortLists<Launcher, abi::Softmax, SoftmaxTile, float, double> {};

}  // namespace serrate::kernels

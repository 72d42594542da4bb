// The primitives on the lists of one block, which one team runs by itself. A thread takes whole
// lists, so these functions refuse the long lists that the other kernels divide among teams.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/fold.hpp"
#include "kernels/lane_folds.hpp"
#include "kernels/team.hpp"
#include "serrate/abi/blocks.hpp"

namespace serrate::kernels {

/// The bytes that may be read or written past the end of a block's own buffer.
inline constexpr int block_padding = 64;

/// By ascending offsets, or else all of one width.
struct BlockLists {
  const std::int32_t* offsets;
  int width;
  int count;

  SERRATE_INLINE int start(int list) const { return width == 0 ? offsets[list] : list * width; }
};

/// Writes the `count + 1` running totals of `term(i)`, and gives the last. `carry` is in scratch.
template <int Each, class Team, class Total, class Term>
SERRATE_INLINE Index scan_block(const Team& team, int count, Total* totals, Index* carry,
                                const Term& term) {
  Index base = 0;
  if constexpr (Team::size == 1) {
    for (int i = 0; i < count; ++i) {
      totals[i] = static_cast<Total>(base);
      base += term(i);
    }
  } else {
    SERRATE_NO_UNROLL
    for (int round = 0; round < count; round += Each * Team::size) {
      const int first = round + Each * team.rank();
      Index held[Each];
      Index sum = 0;
      SERRATE_UNROLL
      for (int k = 0; k < Each; ++k) sum += held[k] = first + k < count ? term(first + k) : 0;
      Index running = base + team.sum_before(sum);
      SERRATE_UNROLL
      for (int k = 0; k < Each; running += held[k++]) {
        if (first + k < count) totals[first + k] = static_cast<Total>(running);
      }
      if (team.rank() == Team::size - 1) *carry = running;
      team.barrier();
      base = *carry;
    }
  }
  if (team.rank() == 0) totals[count] = static_cast<Total>(base);
  return base;
}

/// Gives the number of items, which is `most_block_items` or more if a count is negative or huge.
template <class Team, class Count>
SERRATE_INLINE Index offsets_from_counts(const Team& team, const Count* counts, int count,
                                         std::int32_t* offsets, Index* carry) {
  return scan_block<8>(team, count, offsets, carry, [=](int i) {
    constexpr std::uint64_t most = abi::most_block_items;
    return static_cast<Index>(smaller(static_cast<std::uint64_t>(Index{counts[i]}), most));
  });
}

/// Packs the flags of a block's own buffer, and gives the number that are set.
template <class Team>
SERRATE_INLINE Index select_flags(const Team& team, const void* flags, int count,
                                  std::uint64_t* words, Index* totals, Index* carry) {
  return scan_block<1>(team, count / 64 + 1, totals, carry, [=](int number) {
    const std::uint64_t* bytes = static_cast<const std::uint64_t*>(flags) + 8 * number;
    std::uint64_t word = 0;
    SERRATE_UNROLL
    for (int i = 0; i < 8; ++i)
      word |= std::uint64_t{pack_byte(bytes[i] & 0x0101010101010101)} << 8 * i;
    if (number == count / 64) word &= ~(~std::uint64_t{0} << count % 64);
    words[number] = word;
    return Index{popcount(word)};
  });
}

template <class Team>
SERRATE_INLINE void list_selected(const Team& team, const std::uint64_t* words, const Index* totals,
                                  int count, std::int32_t* positions) {
  SERRATE_NO_UNROLL
  for (int number = team.rank(); number < count; number += Team::size) {
    std::int32_t* next = positions + totals[number];
    for (std::uint64_t bits = words[number]; bits != 0; bits &= bits - 1)
      *next++ = 64 * number + lowest_bit(bits);
  }
}

/// A GPU thread would keep its team waiting for a longer list.
template <class Team>
inline constexpr int longest_in_block = Team::size == 1 ? INT32_MAX : 4096;

/// This and the next two give false on a thread that has met a list that is too long.
template <class Team>
SERRATE_INLINE bool expand_lists(const Team& team, BlockLists lists, std::int32_t* parents) {
  // By itself, a thread writes past a short list's end rather than guess where the end is.
  constexpr int burst = Team::size == 1 ? 8 : 1;
  static_assert(burst * sizeof(std::int32_t) <= block_padding);
  SERRATE_NO_UNROLL
  for (int list = team.rank(); list < lists.count; list += Team::size) {
    int item = lists.offsets[list];
    const int end = lists.offsets[list + 1];
    if (end - item > longest_in_block<Team>) return false;
    if (burst == 1 && item == end) continue;
    do {
      for (int k = 0; k < burst; ++k) parents[item + k] = list;
    } while ((item += burst) < end);
  }
  return true;
}

template <Fold fold, class T, class Team>
SERRATE_INLINE bool fold_lists(const Team& team, BlockLists lists, const T* values, void* results) {
  using M = Monoid<fold, T, int>;
  using Result = std::conditional_t<M::locates, std::int32_t, T>;
  // The order of a longer sum of reals is that of kernels/reduce.hpp, which blocks cannot follow.
  constexpr int longest = M::rounds ? longest_in_order : longest_in_block<Team>;
  auto* to = static_cast<Result*>(results);
  SERRATE_NO_UNROLL
  for (int list = team.rank(); list < lists.count; list += Team::size) {
    if constexpr (Team::size == 1) {
      using Folds = LaneFolds<fold, T>;
      const Folds folds(values, lists.start(lists.count));
      while (lists.width == 0 && list + Folds::lists < lists.count &&
             folds.side_by_side(lists.offsets + list, to + list)) {
        list += Folds::lists;
      }
    }
    const int begin = lists.start(list);
    const int end = lists.start(list + 1);
    if (end - begin > longest) return false;
    typename M::State state = M::locates && begin < end ? M::of(values[begin], 0) : M::identity();
    SERRATE_UNROLL_4
    for (int i = begin; i < end; ++i) state = M::append(state, M::of(values[i], i - begin));
    if constexpr (M::locates) {
      to[list] = begin < end ? state.at : -1;
    } else {
      to[list] = state.value;
    }
  }
  return true;
}

/// Finds each item's place by counting the items that come before it, with NaN first.
template <class T, class Team>
SERRATE_INLINE bool sort_lists(const Team& team, BlockLists lists, const T* keys,
                               std::int32_t* order) {
  constexpr int longest = 64;
  const auto precedes = [](T a, T b) { return int{a < b} | (int{is_nan(a)} & int{!is_nan(b)}); };
  SERRATE_NO_UNROLL
  for (int list = team.rank(); list < lists.count; list += Team::size) {
    const int begin = lists.start(list);
    const int end = lists.start(list + 1);
    if (end - begin > longest) return false;
    for (int i = begin; i < end; ++i) {
      int place = begin;
      for (int j = begin; j < end; ++j)
        place += j < i ? 1 - precedes(keys[i], keys[j]) : precedes(keys[j], keys[i]);
      order[place] = i;
    }
  }
  return true;
}

}  // namespace serrate::kernels

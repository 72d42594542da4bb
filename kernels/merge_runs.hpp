// One pass of a segmented merge sort, which joins each two sorted runs of a list.
#pragma once

#include <cstdint>

#include "kernels/tile_lists.hpp"
#include "kernels/two_ended_merge.hpp"

namespace serrate::kernels {

/// `Key` is the signed integer of the keys' width.
template <class Key, int BlockItems>
struct SortState {
  /// Keys in the form in which they are compared, and where each came from.
  struct Side {
    Key* keys;
    abi::Positions order;
  };

  MergePath path;
  const Key* given;
  /// The results, of which one may be null.
  Key* sorted;
  abi::Positions order;
  /// Where a list is while it has an even or an odd number of merges left. `even.order` is `order`,
  /// unless that is null.
  Side even{};
  Side odd{};

  SERRATE_INLINE static int merges(Index length) {
    const auto blocks = static_cast<std::uint64_t>(larger<Index>(length - 1, 0)) / BlockItems;
    const auto high = static_cast<std::uint32_t>(blocks >> 31U);
    return high != 0 ? 32 + highest_bit(high)
                     : highest_bit(static_cast<std::uint32_t>(2 * blocks + 1));
  }
  /// The same for a list of one item or more.
  SERRATE_INLINE static int merges_within_tile(int length) {
    return highest_bit(static_cast<std::uint32_t>(length - 1) / BlockItems * 2 + 1);
  }

  SERRATE_INLINE Side side(int merges_left) const { return merges_left % 2 == 0 ? even : odd; }

  /// Puts the item that came from `position` in its place.
  SERRATE_INLINE void put(int merges_left, Index place, Key key, Index position) const {
    if (merges_left > 0) {
      const Side to = side(merges_left);
      to.keys[place] = key;
      to.order.set(place, position);
      return;
    }
    if (order.address != nullptr) order.set(place, position);
    if (sorted != nullptr) sorted[place] = given[position];
  }
};

template <class Key, int BlockItems>
struct MergeRuns {
  using State = SortState<Key, BlockItems>;
  using Side = typename State::Side;

  State state;
  int pass;

  /// Two runs of one list, and how many merges that list has left, this one among them.
  struct Pair {
    Range both;
    Index middle;
    int left;
  };

  /// The part of a pair that fills the places of a tile from `begin` up to `end`. Scratch has the
  /// keys that the first run gives from `begin` on, and those of the second from `middle` on.
  struct Piece {
    int begin;
    int middle;
    int end;
    /// From a key's place in scratch to its place in memory.
    Index first_shift;
    Index second_shift;

    template <class Position>
    SERRATE_INLINE Position shift(int i) const {
      return static_cast<Position>(i < middle ? first_shift : second_shift);
    }
  };

  /// Only the pairs at a tile's two ends reach outside it.
  struct Ends {
    Piece head;
    Piece tail;
    bool has_work;
    /// Whether the lists differ in the merges that they have left.
    bool is_mixed;
  };

  static constexpr std::size_t scratch = TileLists::scratch + Carver::bytes<Key>(tile_steps + 1) +
                                         Carver::bytes<std::uint16_t>(tile_steps) +
                                         Carver::bytes<Ends>(1);

  SERRATE_INLINE Index run() const { return Index{BlockItems} << pass; }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver carver = team.scratch();
    TileLists lists(team, state.path, number, carver);
    const Range all = lists.extent(state.path);
    if (all.end - all.begin <= run() || lists.tile.items == 0) return;
    if constexpr (Team::size == 1) {
      merge_alone(lists, all);
    } else {
      merge_together(team, lists, all, carver);
    }
  }

 private:
  SERRATE_INLINE Pair pair_at(Index place, Range list) const {
    const Index begin = place - ((place - list.begin) & (2 * run() - 1));
    const Index end = smaller(begin + 2 * run(), list.end);
    return {{begin, end}, smaller(begin + run(), end), State::merges(list.end - list.begin) - pass};
  }

  /// Where the first of the two runs stands once they have filled the places before `place`.
  SERRATE_INLINE static Index split(const Key* keys, Range both, Index middle, Index place) {
    return split<Index>(keys, both.begin, middle, both.end, place);
  }

  template <class Place>
  SERRATE_INLINE static Place split(const Key* keys, Place begin, Place middle, Place end,
                                    Place place) {
    const Place diagonal = place + middle;
    Place a = larger(begin, diagonal - end);
    for (Place high = smaller(middle, place); a < high;) {
      const Place probe = (a + high) >> 1;
      if (keys[probe] <= keys[diagonal - probe - 1]) {
        a = probe + 1;
      } else {
        high = probe;
      }
    }
    return a;
  }

  void merge_alone(const TileLists& lists, Range all) const {
    const Index first = lists.tile.first_item;
    const Index last = first + lists.tile.items;
    int number = 0;
    for (Index place = first; place < last;) {
      number = lists.list_at(static_cast<int>(place - first), number);
      const Range list = lists.list(number, all);
      const Pair pair = pair_at(place, list);
      const Range wanted{place, smaller(pair.left > 0 ? pair.both.end : list.end, last)};
      place = wanted.end;
      if (pair.left <= 0) continue;
      const Side from = state.side(pair.left);
      const Side to = state.side(pair.left - 1);
      const Range a{split(from.keys, pair.both, pair.middle, wanted.begin),
                    split(from.keys, pair.both, pair.middle, wanted.end)};
      const Range b{wanted.begin + pair.middle - a.begin, wanted.end + pair.middle - a.end};
      const auto merge = [&]<class Position>(Position) {
        merge_from_both_ends<Key, Position>({from.keys, static_cast<Position*>(from.order.address)},
                                            {to.keys, static_cast<Position*>(to.order.address)}, a,
                                            b, wanted);
      };
      from.order.narrow ? merge(std::int32_t{}) : merge(Index{});
      if (pair.left > 1 || state.sorted == nullptr) continue;
      for (Index i = wanted.begin; i < wanted.end; ++i) state.sorted[i] = state.given[to.order[i]];
    }
  }

  /// The team brings the keys of its places to scratch, where each thread merges a chunk.
  template <class Team>
  SERRATE_INLINE void merge_together(const Team& team, TileLists& lists, Range all,
                                     Carver carver) const {
    Key* keys = carver.take<Key>(tile_steps + 1);
    auto* taken = carver.take<std::uint16_t>(tile_steps);
    Ends* ends = carver.take<Ends>(1);
    if (team.rank() == 0) ends->has_work = ends->is_mixed = false;
    team.barrier();
    const Range first_list = lists.list(0, all);
    const int first_left = State::merges(first_list.end - first_list.begin) - pass;
    share(team, lists.tile.lists + 1, [&](int number) {
      const Range list = lists.list(number, all);
      const int left = State::merges(list.end - list.begin) - pass;
      if (left > 0) ends->has_work = true;
      if (left != first_left) ends->is_mixed = true;
    });
    team.barrier();
    if (!ends->has_work) return;
    if (team.rank() < 2) {
      const int item = team.rank() == 0 ? 0 : lists.tile.items - 1;
      (team.rank() == 0 ? ends->head : ends->tail) = piece_at(lists, all, item);
    }
    if (!ends->is_mixed && state.order.narrow) {
      team.barrier();
      return merge_pieces<std::int32_t>(team, lists, all, keys, taken, *ends,
                                        [=](int) { return first_left; });
    }
    lists.number_items(team);
    const Range last_list = lists.list(lists.tile.lists, all);
    const int last_left = State::merges(last_list.end - last_list.begin) - pass;
    merge_pieces<Index>(team, lists, all, keys, taken, *ends, [&](int item) {
      const int number = lists.number_of(item);
      if (number == 0 || number == lists.tile.lists) return number == 0 ? first_left : last_left;
      return State::merges_within_tile(lists.bound(number + 1) - lists.bound(number)) - pass;
    });
  }

  /// `left_at(item)` gives the merges that an item's list has left. With a `Position` of four
  /// bytes, the order is narrow.
  template <class Position, class Team, class LeftAt>
  SERRATE_INLINE void merge_pieces(const Team& team, const TileLists& lists, Range all, Key* keys,
                                   std::uint16_t* taken, const Ends& ends,
                                   const LeftAt& left_at) const {
    const Index first = lists.tile.first_item;
    const Piece head = ends.head;
    const Piece tail = ends.tail;
    const auto source = [&](int i) {
      const Position shift = i < head.end      ? head.template shift<Position>(i)
                             : i >= tail.begin ? tail.template shift<Position>(i)
                                               : static_cast<Position>(first);
      return shift + i;
    };
    State own = state;
    if constexpr (sizeof(Position) == 4)
      own.order.narrow = own.even.order.narrow = own.odd.order.narrow = true;

    each_held<Key>(
        team, lists.tile.items,
        [&](int i) { return left_at(i) > 0 ? own.side(left_at(i)).keys[source(i)] : 0; },
        [&](int i, Key key) { keys[i] = key; });
    team.barrier();
    constexpr int each = divide_up(tile_steps, Team::size) | 1;
    const int stop = smaller((team.rank() + 1) * each, lists.tile.items);
    for (int place = team.rank() * each; place < stop;) {
      Piece piece = place < head.end ? head : tail;
      if (place >= head.end && place < tail.begin) {
        const Pair pair = pair_at(first + place, lists.list(lists.list_at(place, 0), all));
        piece.begin = static_cast<int>(pair.both.begin - first);
        piece.middle = static_cast<int>(pair.middle - first);
        piece.end = static_cast<int>(pair.both.end - first);
      }
      place = merge_chunk(keys, piece, place, smaller(piece.end, stop), taken);
    }
    team.barrier();
    each_held<Position>(
        team, lists.tile.items,
        [&](int i) {
          return static_cast<Position>(left_at(i) > 0 ? own.side(left_at(i)).order[source(taken[i])]
                                                      : -1);
        },
        [&](int i, Position position) {
          if (position >= 0) own.put(left_at(i) - 1, first + i, keys[taken[i]], position);
        });
  }

  SERRATE_INLINE Piece piece_at(const TileLists& lists, Range all, int item) const {
    const Index first = lists.tile.first_item;
    const Pair pair = pair_at(first + item, lists.list(lists.list_at(item, 0), all));
    const Range places{larger(pair.both.begin, first),
                       smaller(pair.both.end, first + lists.tile.items)};
    Range a = places;
    if (pair.left > 0) {
      const Key* keys = state.side(pair.left).keys;
      a = {split(keys, pair.both, pair.middle, places.begin),
           split(keys, pair.both, pair.middle, places.end)};
    }
    const auto begin = static_cast<int>(places.begin - first);
    const int middle = begin + static_cast<int>(a.end - a.begin);
    return {begin, middle, static_cast<int>(places.end - first), a.begin - begin,
            places.begin + pair.middle - a.begin - middle};
  }

  /// Notes which key of the piece each place from `place` up to `stop` takes, and gives `stop`.
  SERRATE_INLINE static int merge_chunk(const Key* keys, Piece piece, int place, int stop,
                                        std::uint16_t* taken) {
    int a = split<int>(keys, piece.begin, piece.middle, piece.end, place);
    int b = place + piece.middle - a;
    // A run that has ended stands at some other key, which is never taken.
    Key a_key = keys[smaller(a, piece.end - 1)];
    Key b_key = keys[smaller(b, piece.end - 1)];
    for (; place < stop; ++place) {
      const bool takes_a = b == piece.end || (a < piece.middle && a_key <= b_key);
      const int from = takes_a ? a : b;
      taken[place] = static_cast<std::uint16_t>(from);
      const Key next = keys[from + 1];
      a += int{takes_a};
      b += int{!takes_a};
      a_key = takes_a ? next : a_key;
      b_key = takes_a ? b_key : next;
    }
    return stop;
  }

  /// Calls `use(i, fetch(i))` for each `i` below `count`, with several loads in flight.
  template <class T, class Team, class Fetch, class Use>
  SERRATE_INLINE static void each_held(const Team& team, int count, const Fetch& fetch,
                                       const Use& use) {
    constexpr int batch = 5;
    SERRATE_NO_UNROLL
    for (int first = team.rank(); first < count; first += batch * Team::size) {
      T held[batch] = {};
      SERRATE_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + k * Team::size < count) held[k] = fetch(first + k * Team::size);
      }
      SERRATE_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + k * Team::size < count) use(first + k * Team::size, held[k]);
      }
    }
  }
};

}  // namespace serrate::kernels

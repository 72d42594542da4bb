// How a CPU thread merges two sorted runs.
#pragma once

#include <algorithm>

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// Keys, and the position that each came from.
template <class Key, class Position>
struct Keyed {
  Key* keys;
  Position* order;
};

/// Merges the runs `a` and `b` into the places `wanted`, where `a` wins ties. It works from both
/// ends and without branches, so that one end compares while the other waits for its loads.
template <class Key, class Position>
void merge_from_both_ends(Keyed<Key, Position> from, Keyed<Key, Position> to, Range a, Range b,
                          Range wanted) {
  const auto move = [&](Index place, Index taken) {
    to.keys[place] = from.keys[taken];
    to.order[place] = from.order[taken];
  };
  // In so many steps neither end can exhaust a run or meet the other.
  while (Index steps = smaller(a.end - a.begin, b.end - b.begin)) {
    for (; steps > 0; --steps) {
      const Index b_is_lowest{from.keys[b.begin] < from.keys[a.begin]};
      move(wanted.begin++, a.begin + ((b.begin - a.begin) & -b_is_lowest));
      a.begin += 1 - b_is_lowest;
      b.begin += b_is_lowest;
      const Index a_is_highest{from.keys[b.end - 1] < from.keys[a.end - 1]};
      move(--wanted.end, b.end - 1 + ((a.end - b.end) & -a_is_highest));
      a.end -= a_is_highest;
      b.end -= 1 - a_is_highest;
    }
  }
  const Range rest = a.begin < a.end ? a : b;
  std::copy(from.keys + rest.begin, from.keys + rest.end, to.keys + wanted.begin);
  std::copy(from.order + rest.begin, from.order + rest.end, to.order + wanted.begin);
}

}  // namespace serrate::kernels

// The tree by which a range of a tile is folded. Its shape fixes the order of a sum.
#pragma once

#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::kernels {

inline constexpr int group_chunks = 11;
inline constexpr int tree_nodes = tile_chunks + tile_chunks / group_chunks;

/// Folds any range of a tile in few steps, from the totals of its chunks and of groups of them. A
/// team computes them all beforehand. A thread by itself computes one when a range asks for it.
template <class M, class T, class Team>
class RangeTree {
 public:
  using State = typename M::State;

  SERRATE_INLINE RangeTree(const Team& team, const void* values, int items, void* totals)
      : values_(static_cast<const T*>(values)),
        chunks_(static_cast<State*>(totals)),
        groups_(chunks_ + tile_chunks) {
    if constexpr (keeps_totals) {
      const int chunks = items / chunk_items;
      for (int c = team.rank(); c < chunks; c += Team::size) chunks_[c] = fold_chunk(c);
      team.barrier();
      for (int g = team.rank(); g < chunks / group_chunks; g += Team::size) {
        groups_[g] = fold_group(g);
      }
      team.barrier();
    }
  }

  SERRATE_INLINE State operator()(int begin, int end) const {
    if (begin == end) return M::identity();
    // From the identity, so that negative zeros have one sum wherever they lie.
    State state = M::rounds ? M::append(M::identity(), item(begin++)) : item(begin++);
    if (end - begin >= (M::rounds ? longest_in_order : 2 * chunk_items)) {
      int chunk = divide_up(begin, chunk_items);
      const int last_chunk = end / chunk_items;
      state = over_items(state, begin, chunk * chunk_items);
      if (last_chunk - chunk >= 2 * group_chunks) {
        const int group = divide_up(chunk, group_chunks);
        const int last_group = last_chunk / group_chunks;
        state = over_chunks(state, chunk, group * group_chunks);
        state = over_groups(state, group, last_group);
        chunk = last_group * group_chunks;
      }
      state = over_chunks(state, chunk, last_chunk);
      begin = last_chunk * chunk_items;
    }
    return over_items(state, begin, end);
  }

 private:
  static constexpr bool keeps_totals = Team::size > 1;

  SERRATE_INLINE State item(int i) const { return M::of(values_[i], i); }
  SERRATE_INLINE State chunk_total(int c) const {
    return keeps_totals ? chunks_[c] : fold_chunk(c);
  }

  SERRATE_INLINE State fold_chunk(int c) const {
    State state = item(c * chunk_items);
    SERRATE_UNROLL
    for (int i = 1; i < chunk_items; ++i) state = M::append(state, item(c * chunk_items + i));
    return state;
  }

  SERRATE_INLINE State fold_group(int g) const {
    const int first = g * group_chunks;
    return over_chunks(chunk_total(first), first + 1, first + group_chunks);
  }

  SERRATE_INLINE State over_items(State state, int begin, int end) const {
    SERRATE_UNROLL_4
    for (int i = begin; i < end; ++i) state = M::append(state, item(i));
    return state;
  }

  SERRATE_INLINE State over_chunks(State state, int begin, int end) const {
    SERRATE_UNROLL_4
    for (int c = begin; c < end; ++c) state = M::append(state, chunk_total(c));
    return state;
  }

  SERRATE_INLINE State over_groups(State state, int begin, int end) const {
    SERRATE_UNROLL_4
    for (int g = begin; g < end; ++g) {
      state = M::append(state, keeps_totals ? groups_[g] : fold_group(g));
    }
    return state;
  }

  const T* values_;
  State* chunks_;
  State* groups_;
};

}  // namespace serrate::kernels

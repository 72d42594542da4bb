// How a large team scans the lists of a tile: each thread a chunk, each group its chunks' totals,
// and the team its groups' totals.
#pragma once

#include <cstdint>

#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"

namespace serrate::kernels {

/// A monoid whose identity leaves every value as it is, also a negative zero in a sum.
template <Fold fold, class T>
struct Running : Monoid<fold, T, int> {
  using M = Monoid<fold, T, int>;
  using Value = T;
  static constexpr T neutral = fold == Fold::sum ? static_cast<T>(-0.0) : M::neutral;

  SERRATE_INLINE static typename M::State identity() { return {neutral}; }
  SERRATE_INLINE static T combine(T a, T b) { return M::append({a}, {b}).value; }
};

class TileScan {
  /// A byte for each item of a chunk, which is set if a list starts there.
  struct alignas(16) Marks {
    std::uint32_t words[4];

    SERRATE_INLINE bool operator[](int i) const { return (words[i / 4] >> 8 * (i % 4) & 1U) != 0; }
    SERRATE_INLINE bool any() const { return (words[0] | words[1] | words[2] | words[3]) != 0; }
  };
  static_assert(chunk_items == sizeof(Marks) - 1);

  struct GroupTotal {
    std::uint64_t bits;
    bool has_start;
  };
  static constexpr int groups = tile_chunks / 32;

 public:
  static constexpr std::size_t scratch =
      Carver::bytes<Marks>(tile_chunks + 1) + Carver::bytes<GroupTotal>(groups);

  /// Starts may be marked after a barrier.
  template <class Team>
  SERRATE_INLINE TileScan(const Team& team, Carver& carver)
      : marks_(carver.take<Marks>(tile_chunks + 1)), totals_(carver.take<GroupTotal>(groups)) {
    static_assert(Team::size >= tile_chunks && Team::group_size * groups == tile_chunks);
    if (team.rank() < tile_chunks) marks_[team.rank()] = Marks{};
  }

  SERRATE_INLINE void mark(int item) const {
    const auto place = static_cast<unsigned>(item);
    static_cast<std::uint8_t*>(static_cast<void*>(marks_))[place + place / chunk_items] = 1;
  }

  /// Scans a whole tile's worth of scratch, of which `values` and `results` may be the same part.
  /// The first list goes on from `carried`.
  template <class R, class Team>
  SERRATE_INLINE void run(const Team& team, const void* values, void* results,
                          typename R::Value carried) const {
    using T = typename R::Value;
    const bool has_chunk = Team::size == tile_chunks || team.rank() < tile_chunks;
    const int first = team.rank() * chunk_items;
    T held[chunk_items] = {};
    Marks marks{};
    T before = R::neutral;
    bool follows_start = false;
    if (has_chunk) {
      marks = marks_[team.rank()];
      SERRATE_UNROLL
      for (int i = 0; i < chunk_items; ++i) held[i] = static_cast<const T*>(values)[first + i];
      SERRATE_UNROLL
      for (int i = 1; i < chunk_items; ++i) {
        if (!marks[i]) held[i] = R::combine(held[i - 1], held[i]);
      }
      const std::uint32_t with_start = team.lanes_where(marks.any());
      before = scan_group<R>(team, held[chunk_items - 1], with_start);
      follows_start = (with_start & ~(~0U << team.lane())) != 0;
    }
    team.barrier();
    if (!has_chunk) return;

    for (int group = 0; group < team.group(); ++group) {
      const T total = *static_cast<const T*>(static_cast<const void*>(&totals_[group].bits));
      carried = totals_[group].has_start ? total : R::combine(carried, total);
    }
    if (!follows_start) before = R::combine(carried, before);
    bool is_head = true;
    SERRATE_UNROLL
    for (int i = 0; i < chunk_items; ++i) {
      is_head = is_head && !marks[i];
      static_cast<T*>(results)[first + i] = is_head ? R::combine(before, held[i]) : held[i];
    }
  }

 private:
  /// Notes the group's total, and gives the running value of the lanes before this one.
  template <class R, class Team>
  SERRATE_INLINE typename R::Value scan_group(const Team& team, typename R::Value total,
                                              std::uint32_t with_start) const {
    using T = typename R::Value;
    const int lane = team.lane();
    const int reach = lane - highest_bit((with_start & ~(~1U << lane)) | 1U);
    SERRATE_UNROLL
    for (int step = 1; step < Team::group_size; step *= 2) {
      const T earlier = team.from_lane(total, lane - step);
      if (step <= reach) total = R::combine(earlier, total);
    }
    if (lane == Team::group_size - 1) {
      *static_cast<T*>(static_cast<void*>(&totals_[team.group()].bits)) = total;
      totals_[team.group()].has_start = with_start != 0;
    }
    const T before = team.from_lane(total, lane - 1);
    return lane > 0 ? before : R::neutral;
  }

  Marks* marks_;
  GroupTotal* totals_;
};

}  // namespace serrate::kernels

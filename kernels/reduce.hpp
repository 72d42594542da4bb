// Segmented reduce. Each merge-path tile folds its lists from scratch, and a second pass joins
// the long lists that cross tiles. No atomic is used, so the order of every sum is fixed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/fold.hpp"
#include "kernels/lane_folds.hpp"
#include "kernels/merge_path.hpp"
#include "kernels/range_folds.hpp"
#include "kernels/stored_items.hpp"

namespace serrate::kernels {

/// What a tile knows of a list that may cross its edge, in 64 bits whatever the lane.
struct Carry {
  std::int64_t bits;
  Index at;
};

/// For each tile, its part of the first list that ends in it and of the list that it leaves open.
struct Carries {
  Carry* heads;
  Carry* tails;
};

template <class T>
using Widened = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

/// The items of a reduction, when a program computes them.
struct ComputedItems {
  static constexpr Load load = Load::heavy;

  abi::Program program;

  template <class Team, class Meanwhile>
  SERRATE_INLINE const void* stage(const Team& team, Stretch stretch, int item_bytes, void* slots,
                                   const Meanwhile& meanwhile) const {
    meanwhile();
    evaluate(team, program, stretch, item_bytes, slots);
    return stretch.staging;
  }
};

/// A tile whose items and bounds are in scratch.
struct StagedTile {
  Fold fold;
  abi::Lane lane;
  Index number;
  /// With the items before it that have been staged too.
  PathTile tile;
  /// Whether the first list starts before those, so that only its part in the tile is folded.
  bool has_head;
  const void* values;
  const std::uint16_t* bounds;
  /// Whether the values of a sum in `f64` are `float`.
  bool are_narrow;
  /// Whether `longest_in_order` items after the tile may be read.
  bool has_margin;
};

/// A fold's result, given the length of its list.
template <Fold f, class T>
SERRATE_INLINE T finished(T value, Index count, bool averages) {
  if constexpr (f == Fold::sum && std::is_same_v<T, double>) {
    if (averages) return value / static_cast<double>(count);
  }
  return value;
}

/// Where a tile's results go.
struct TileResults {
  void* results;
  Carries carries;
  bool averages = false;
  void* echo = nullptr;

  template <class T>
  SERRATE_INLINE void store(Index list, T result) const {
    static_cast<T*>(results)[list] = result;
    if (echo != nullptr) *static_cast<T*>(echo) = result;
  }

  template <class Team>
  SERRATE_INLINE void fold_tile(const Team& team, const StagedTile& staged) const {
    if constexpr (Team::size > 1) {
      if (staged.are_narrow) return fold_together<Fold::sum, double, float>(team, staged);
    }
    with_fold(staged.fold, staged.lane, [&]<Fold f, class T>(std::integral_constant<Fold, f>, T) {
      if constexpr (Team::size == 1) {
        fold_alone<f, T, typename Team::InstructionSet>(*this, staged);
      } else {
        fold_together<f, T, T>(team, staged);
      }
    });
  }

 private:
  SERRATE_INLINE bool crosses() const { return carries.tails != nullptr; }

  /// A short list takes a thread, and a long one that thread's whole group.
  template <Fold f, class T, class Stored, class Team>
  SERRATE_INLINE void fold_together(const Team& team, const StagedTile& staged) const {
    const RangeFolds<Monoid<f, T, int>, Stored> folds(staged.values);
    // A few lists may be long ones, so every group gets its share of them.
    const int all = staged.tile.lists + int{crosses()};
    const int row = smaller<int>(divide_up<unsigned>(all, Team::groups), Team::group_size);
    const int lists = all < Team::size ? smaller(all, (team.group() + 1) * row) : all;
    SERRATE_NO_UNROLL
    for (int i = team.group() * row + team.lane(); i - team.lane() < lists; i += Team::size) {
      const int begin = i < lists ? staged.bounds[i] : 0;
      const int end = i < lists ? staged.bounds[i + 1] : 0;
      const bool is_long = end - begin > longest_in_order;
      auto state = folds.in_order(begin, is_long ? begin : end);
      SERRATE_NO_UNROLL
      for (std::uint32_t left = team.lanes_where(is_long); left != 0;) {
        const int lane = highest_bit(left);
        left ^= 1U << lane;
        const auto folded =
            folds.together(team, team.from_lane(begin, lane), team.from_lane(end, lane));
        if (lane == team.lane()) state = folded;
      }
      if (i < lists) give<f, T>(staged, i, begin, end, state);
    }
  }

  template <Fold f, class T, class InstructionSet>
  SERRATE_OUTLINE static void fold_alone(TileResults to, StagedTile staged) {
    using Folds = LaneFolds<f, T>;
    const Folds folds(staged.values, staged.tile.items);
    const std::uint16_t* bounds = staged.bounds;
    auto* results = static_cast<typename Folds::Result*>(to.results) + staged.tile.first_list;
    for (int i = 0; i < staged.tile.lists + int{to.crosses()};) {
      if constexpr (std::is_same_v<T, float>) {
        const int count = staged.tile.lists - i;
        if (InstructionSet::fold_lists != nullptr && i == int{staged.has_head} && count >= 16 &&
            staged.has_margin) {
          std::uint16_t long_lists[tile_steps + 16];
          const int left = InstructionSet::fold_lists(f, static_cast<const float*>(staged.values),
                                                      bounds + i, count, results + i, long_lists);
          for (int k = 0; k < left; ++k) {
            const int list = i + long_lists[k];
            const int begin = bounds[list];
            const int end = bounds[list + 1];
            to.give<f, T>(staged, list, begin, end, folds(begin, end));
          }
          i += count;
          continue;
        }
      }
      const bool are_whole = i >= int{staged.has_head} && i + Folds::lists <= staged.tile.lists;
      if (are_whole && folds.side_by_side(bounds + i, results + i)) {
        for (const int last = i + Folds::lists; i < last; ++i)
          results[i] = finished<f>(results[i], bounds[i + 1] - bounds[i], to.averages);
      } else {
        to.give<f, T>(staged, i, bounds[i], bounds[i + 1], folds(bounds[i], bounds[i + 1]));
        ++i;
      }
    }
  }

  template <Fold f, class T>
  SERRATE_INLINE void give(const StagedTile& staged, int i, int begin, int end,
                           typename Monoid<f, T, int>::State state) const {
    using M = Monoid<f, T, int>;
    const PathTile& tile = staged.tile;
    if (i == tile.lists || (i == 0 && staged.has_head)) {
      Carry carry{bit_cast<std::int64_t>(Widened<T>{state.value}), INT64_MAX};
      if constexpr (M::locates) carry.at = begin == end ? INT64_MAX : tile.first_item + state.at;
      (i == tile.lists ? carries.tails : carries.heads)[staged.number] = carry;
    } else if constexpr (M::locates) {
      store(tile.first_list + i, Index{begin == end ? -1 : state.at - begin});
    } else {
      store(tile.first_list + i, finished<f>(state.value, end - begin, averages));
    }
  }
};

template <class Items>
struct ReduceTile {
  MergePath path;
  Fold fold;
  abi::Lane lane;
  TileResults to;
  Items items;
  /// As in `StagedTile`.
  bool are_narrow = false;

  static constexpr Load load = Items::load;

  SERRATE_INLINE int item_bytes() const { return abi::is_wide(lane) && !are_narrow ? 8 : 4; }

  std::size_t scratch() const { return bounded_tile_bytes(item_bytes()); }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver scratch = team.scratch();
    void* staging = scratch.take<char>(bounded_tile_bytes(item_bytes()));

    // With these items, a short list lies whole in the tile in which it ends.
    PathTile tile = path[number];
    const int lead = tile.reach_back(longest_in_order);
    std::uint16_t* bounds = bounds_after(staging, tile, item_bytes());
    const void* values =
        items.stage(team, {tile.first_item, tile.items, staging}, item_bytes(), scratch.rest(),
                    [&] { path.load_reaching_bounds(team, tile, lead, bounds); });
    if constexpr (load != Load::light) path.read_ahead(team, number, nullptr, 0);
    team.barrier();
    const StagedTile staged{fold,
                            lane,
                            number,
                            tile,
                            bounds[-1] != 0,
                            values,
                            bounds,
                            load == Load::light && are_narrow,
                            tile.first_item + tile.items + longest_in_order <= path.items()};
    if constexpr (load == Load::light || Team::Machine::is_plain) {
      to.fold_tile(team, staged);
    } else {
      fold_out_of_line(team, to, staged);
    }
  }

  /// With every fold and the whole interpreter in one function, nvcc stops inlining, and each
  /// thread then copies the whole functor, program and all, to local memory.
  template <class Team>
  SERRATE_OUTLINE static void fold_out_of_line(Team team, TileResults results, StagedTile staged) {
    results.fold_tile(team, staged);
  }
};

/// Finishes the first list that ends in each tile, unless the tile has. A thread joins a few
/// carries by itself, and the whole team joins those of a list that spans many tiles.
struct JoinCarries {
  MergePath path;
  Fold fold;
  abi::Lane lane;
  TileResults to;

  static constexpr Load load = Load::plain;
  static constexpr Index few = 32;

  template <class Team>
  static constexpr std::size_t scratch =
      Carver::bytes<Index>(Team::size) + Carver::bytes<Carry>(Team::size) +
      Carver::bytes<std::uint32_t>(1) + Carver::bytes<std::uint16_t>(Team::size);

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index block) const {
    with_fold(fold, lane, [&]<Fold f, class T>(std::integral_constant<Fold, f>, T) {
      join<f, T>(team, block * Team::size);
    });
  }

  template <Fold f, class T, class Team>
  SERRATE_INLINE void join(const Team& team, Index first_tile) const {
    using M = Monoid<f, Widened<T>, Index>;
    using State = typename M::State;
    const Carries& carries = to.carries;
    Carver scratch = team.scratch();
    auto* spans = scratch.take<Index>(Team::size);
    auto* parts = scratch.take<State>(Team::size);
    auto* long_lists = scratch.take<std::uint32_t>(1);
    auto* owners = scratch.take<std::uint16_t>(Team::size);
    if (team.rank() == 0) *long_lists = 0;
    team.barrier();
    const auto read = [](Carry carry) { return M::of(bit_cast<Widened<T>>(carry.bits), carry.at); };

    const Index number = first_tile + team.rank();
    const PathTile tile = number < path.tiles() ? path[number] : PathTile{};
    const Index start = tile.lists > 0 ? path.start(tile.first_list) : 0;
    const bool has_head = tile.lists > 0 && start < tile.first_item - longest_in_order;
    const Index span = has_head ? number - (start + tile.first_list) / tile_steps : 0;
    spans[team.rank()] = span;
    if (span > few) owners[team.increment(long_lists)] = static_cast<std::uint16_t>(team.rank());
    team.barrier();

    State state = M::identity();
    if (span <= few) {
      for (Index t = number - span; t < number; ++t)
        state = M::merge(state, read(carries.tails[t]));
    }
    SERRATE_NO_UNROLL
    for (std::uint32_t left = *long_lists; left > 0; --left) {
      const int owner = owners[left - 1];
      const Index count = spans[owner];
      const Carry* tails = carries.tails + first_tile + owner - count;
      State part = M::identity();
      SERRATE_UNROLL_16
      for (Index t = team.rank(); t < count; t += Team::size) part = M::merge(part, read(tails[t]));
      parts[team.rank()] = part;
      team.barrier();
      SERRATE_NO_UNROLL
      for (int half = Team::size / 2; half > 0; half /= 2) {
        if (team.rank() < half)
          parts[team.rank()] = M::merge(parts[team.rank()], parts[team.rank() + half]);
        team.barrier();
      }
      if (team.rank() == owner) state = parts[0];
      team.barrier();
    }
    if (!has_head) return;

    state = M::merge(state, read(carries.heads[number]));
    if constexpr (M::locates) {
      to.store(tile.first_list, state.at - start);
    } else {
      const Index count = path.start(tile.first_list + 1) - start;
      to.store(tile.first_list, finished<f>(static_cast<T>(state.value), count, to.averages));
    }
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Reduce> {
  static std::size_t workspace(const abi::Reduce& job) {
    const Index tiles = MergePath::tiles(job.segments);
    if (tiles <= 1) return 0;
    return MergePath::workspace(job.segments) + 2 * Carver::bytes<Carry>(tiles);
  }

  /// A CPU's interpreter widens numbers faster than its folds would.
  static const void* stored_values(const abi::Reduce& job) {
    return job.values != nullptr || Launcher::Team::size == 1 ? job.values : job.narrow_values;
  }

  static void run(const Launcher& launcher, const abi::Reduce& job, void* block) {
    using Team = typename Launcher::Team;
    Carver workspace(block);
    const MergePath path = MergePath::split(launcher, job.segments, workspace);
    const Index tiles = path.tiles();
    Carries carries{};
    if (tiles > 1) carries = {workspace.take<Carry>(tiles), workspace.take<Carry>(tiles)};

    const TileResults to{job.results, carries, job.averages, job.echo};
    if (const void* values = stored_values(job); values != nullptr) {
      const ReduceTile<StoredItems> kernel{path, job.fold, job.lane,
                                           to,   {values}, values != job.values};
      launcher.template tiles<typename Launcher::FoldTeam>("serrate::reduce", tiles,
                                                           kernel.scratch(), kernel);
    } else {
      const ReduceTile<ComputedItems> kernel{path, job.fold, job.lane, to, {job.program}};
      interpret_tiles<Team>(launcher, "serrate::reduce", tiles, kernel.scratch(), job.program,
                            kernel);
    }
    if (tiles <= 1) return;
    using JoinTeam = typename Launcher::JoinTeam;
    launcher.template tiles<JoinTeam>(
        "serrate::reduce::join", divide_up<Index>(tiles, JoinTeam::size),
        JoinCarries::scratch<JoinTeam>, JoinCarries{path, job.fold, job.lane, to});
  }
};

}  // namespace serrate::kernels

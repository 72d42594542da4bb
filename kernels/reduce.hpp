// Segmented reduce. Each merge-path tile folds its lists from scratch, and a second pass joins
// the lists that cross tiles. No atomic is used, so the order of every sum is fixed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/fold.hpp"
#include "kernels/lane_folds.hpp"
#include "kernels/merge_path.hpp"
#include "kernels/range_tree.hpp"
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
  /// Null, or room for the first `longest_in_order` items of each tile, at eight bytes each.
  void* first_items = nullptr;
};

template <class T>
using Widened = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

/// The items of a reduction, when a program computes them.
struct ComputedItems {
  static constexpr bool is_light = false;

  abi::Program program;

  SERRATE_INLINE static const void* address() { return nullptr; }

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
  PathTile tile;
  const void* values;
  const std::uint16_t* bounds;
  void* totals;
};

/// Where a tile's results go.
struct TileResults {
  void* results;
  Carries carries;

  template <class Team>
  SERRATE_INLINE void fold_tile(const Team& team, const StagedTile& staged) const {
    with_fold(staged.fold, staged.lane, [&]<Fold f, class T>(std::integral_constant<Fold, f>, T) {
      if constexpr (Team::size == 1) {
        fold_alone<f, T>(team, *this, staged);
      } else {
        using M = Monoid<f, T, int>;
        const RangeTree<M, T, Team> tree(team, staged.values, staged.tile.items, staged.totals);
        const bool has_carries = crosses();
        SERRATE_NO_UNROLL
        for (int i = team.rank(); i < staged.tile.lists + int{has_carries}; i += Team::size) {
          fold_list<f, T>(staged, i, has_carries, tree);
        }
      }
    });
  }

 private:
  SERRATE_INLINE bool crosses() const { return carries.tails != nullptr; }

  template <Fold f, class T, class Team>
  SERRATE_OUTLINE static void fold_alone(const Team& team, TileResults to, StagedTile staged) {
    using Folds = LaneFolds<f, T, Team>;
    const Folds folds(team, staged.values, staged.tile.items);
    auto* results = static_cast<typename Folds::Result*>(to.results) + staged.tile.first_list;
    for (int i = 0; i < staged.tile.lists + int{to.crosses()};) {
      const bool are_whole = i >= int{to.crosses()} && i + Folds::lists <= staged.tile.lists;
      if (are_whole && folds.side_by_side(staged.bounds + i, results + i)) {
        i += Folds::lists;
      } else {
        to.fold_list<f, T>(staged, i++, to.crosses(), folds);
      }
    }
  }

  template <Fold f, class T, class FoldRange>
  SERRATE_INLINE void fold_list(const StagedTile& staged, int i, bool has_carries,
                                const FoldRange& fold_range) const {
    using M = Monoid<f, T, int>;
    const PathTile& tile = staged.tile;
    const int begin = staged.bounds[i];
    const int end = staged.bounds[i + 1];
    const auto state = fold_range(begin, end);
    if (has_carries && (i == 0 || i == tile.lists)) {
      Carry carry{bit_cast<std::int64_t>(Widened<T>{state.value}), INT64_MAX};
      if constexpr (M::locates) carry.at = begin == end ? INT64_MAX : tile.first_item + state.at;
      if (i == tile.lists) {
        carries.tails[staged.number] = carry;
      } else {
        carries.heads[staged.number] = carry;
      }
    } else if constexpr (M::locates) {
      static_cast<Index*>(results)[tile.first_list + i] = begin == end ? -1 : state.at - begin;
    } else {
      static_cast<T*>(results)[tile.first_list + i] = state.value;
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

  static constexpr bool is_light = Items::is_light;

  SERRATE_INLINE int item_bytes() const { return abi::is_wide(lane) ? 8 : 4; }

  std::size_t scratch() const {
    return Carver::bytes<char>(Index{tile_steps} * item_bytes()) +
           Carver::bytes<std::uint16_t>(MergePath::max_bounds) + Carver::bytes<Carry>(tree_nodes);
  }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver scratch = team.scratch();
    void* staging = scratch.take<char>(Index{tile_steps} * item_bytes());
    auto* bounds = scratch.take<std::uint16_t>(MergePath::max_bounds);
    void* totals = scratch.take<Carry>(tree_nodes);

    const PathTile tile = path[number];
    path.read_ahead(team, number, items.address(), item_bytes());
    const void* values =
        items.stage(team, {tile.first_item, tile.items, staging}, item_bytes(), scratch.rest(),
                    [=, &team, lists = path] { lists.load_bounds(team, tile, bounds); });
    team.barrier();
    if constexpr (!is_light) {
      if (to.carries.first_items != nullptr && bounds[1] <= longest_in_order) {
        auto* kept =
            static_cast<std::uint32_t*>(to.carries.first_items) + 2 * longest_in_order * number;
        share(team, bounds[1] * item_bytes() / 4,
              [&](int i) { kept[i] = static_cast<const std::uint32_t*>(values)[i]; });
      }
    }
    const StagedTile staged{fold, lane, number, tile, values, bounds, totals};
    if constexpr (is_light) {
      to.fold_tile(team, staged);
    } else {
      fold_out_of_line(team, to, staged);
    }
  }

  /// With every fold and the interpreter in one function, nvcc stops inlining, and each thread then
  /// copies the whole functor, program and all, to local memory.
  template <class Team>
  SERRATE_OUTLINE static void fold_out_of_line(Team team, TileResults results, StagedTile staged) {
    results.fold_tile(team, staged);
  }
};

/// Finishes the first list that ends in each tile. A thread joins a few carries by itself, and
/// the whole team joins those of a list that spans many tiles.
struct JoinCarries {
  MergePath path;
  Fold fold;
  abi::Lane lane;
  void* results;
  Carries carries;
  /// Null if a program has computed the items.
  const void* values;

  static constexpr Index few = 32;

  template <class Team>
  static constexpr std::size_t scratch =
      Carver::bytes<Index>(Team::size) + Carver::bytes<Carry>(Team::size) +
      Carver::bytes<std::uint32_t>(1);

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
    Carver scratch = team.scratch();
    auto* spans = scratch.take<Index>(Team::size);
    auto* parts = scratch.take<State>(Team::size);
    auto* long_lists = scratch.take<std::uint32_t>(1);
    if (team.rank() == 0) *long_lists = 0;
    team.barrier();
    const auto read = [](Carry carry) { return M::of(bit_cast<Widened<T>>(carry.bits), carry.at); };

    const Index number = first_tile + team.rank();
    const PathTile tile = number < path.tiles() ? path[number] : PathTile{};
    const Index start = tile.lists > 0 ? path.start(tile.first_list) : 0;
    const Index span = tile.lists > 0 ? number - (start + tile.first_list) / tile_steps : 0;
    spans[team.rank()] = span;
    if (span > few) team.increment(long_lists);
    team.barrier();

    State state = M::identity();
    if (span <= few) {
      for (Index t = number - span; t < number; ++t)
        state = M::merge(state, read(carries.tails[t]));
    }
    std::uint32_t left = *long_lists;
    SERRATE_NO_UNROLL
    for (int owner = 0; left > 0; ++owner) {
      const Index count = spans[owner];
      if (count <= few) continue;
      --left;
      const Carry* tails = carries.tails + first_tile + owner - count;
      State part = M::identity();
      SERRATE_UNROLL_16
      for (Index t = team.rank(); t < count; t += Team::size) part = M::merge(part, read(tails[t]));
      parts[team.rank()] = part;
      team.barrier();
      if (team.rank() == owner) {
        SERRATE_UNROLL_4
        for (int i = 0; i < Team::size; ++i) state = M::merge(state, parts[i]);
      }
      team.barrier();
    }
    if (tile.lists == 0) return;

    if constexpr (M::rounds) {
      // A short list goes on item by item from where the tile before has left it.
      const Index stop = path.start(tile.first_list + 1);
      if (span > 0 && stop - start <= longest_in_order) {
        const T* items = values != nullptr ? static_cast<const T*>(values) + tile.first_item
                                           : static_cast<const T*>(carries.first_items) +
                                                 8 / sizeof(T) * longest_in_order * number;
        using Short = Monoid<f, T, int>;
        auto folded = Short::of(static_cast<T>(state.value), 0);
        for (int i = 0; i < stop - tile.first_item; ++i)
          folded = Short::append(folded, Short::of(items[i], 0));
        static_cast<T*>(results)[tile.first_list] = folded.value;
        return;
      }
    }
    state = M::merge(state, read(carries.heads[number]));
    if constexpr (M::locates) {
      static_cast<Index*>(results)[tile.first_list] = state.at == INT64_MAX ? -1 : state.at - start;
    } else {
      static_cast<T*>(results)[tile.first_list] = static_cast<T>(state.value);
    }
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Reduce> {
  static std::size_t workspace(const abi::Reduce& job) {
    const Index tiles = MergePath::tiles(job.segments);
    if (tiles <= 1) return 0;
    return MergePath::workspace(job.segments) + 2 * Carver::bytes<Carry>(tiles) +
           (keeps_first_items(job) ? Carver::bytes<Index>(tiles * longest_in_order) : 0);
  }

  static bool keeps_first_items(const abi::Reduce& job) {
    const bool may_be_short =
        job.segments.offsets != nullptr || job.segments.width <= longest_in_order;
    return job.values == nullptr && rounds(job.fold, job.lane) && may_be_short;
  }

  static void run(const Launcher& launcher, const abi::Reduce& job, void* block) {
    using Team = typename Launcher::Team;
    Carver workspace(block);
    const MergePath path = MergePath::split(launcher, job.segments, workspace);
    const Index tiles = path.tiles();
    Carries carries{};
    if (tiles > 1) carries = {workspace.take<Carry>(tiles), workspace.take<Carry>(tiles)};
    if (tiles > 1 && keeps_first_items(job)) carries.first_items = workspace.rest();

    const auto fold_tiles = [&]<class Items>(const Items& items, std::size_t slot_bytes) {
      const ReduceTile<Items> kernel{path, job.fold, job.lane, {job.results, carries}, items};
      launcher.tiles("serrate::reduce", tiles, kernel.scratch() + slot_bytes, kernel);
    };
    if (job.values != nullptr) {
      fold_tiles(StoredItems{job.values}, 0);
    } else {
      fold_tiles(ComputedItems{job.program}, Team::Machine::scratch_bytes(job.program.slots));
    }
    if (tiles <= 1) return;
    launcher.tiles("serrate::reduce::join", divide_up<Index>(tiles, Team::size),
                   JoinCarries::scratch<Team>,
                   JoinCarries{path, job.fold, job.lane, job.results, carries, job.values});
  }
};

}  // namespace serrate::kernels

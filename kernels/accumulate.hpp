// Segmented inclusive scan. Each tile is scanned by itself, the tiles' totals are scanned in the
// same way, and a last pass completes the items whose list began in an earlier tile. No atomic is
// used, so the order of every sum is fixed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/fold.hpp"
#include "kernels/merge_path.hpp"
#include "kernels/stored_items.hpp"

namespace serrate::kernels {

/// Calls `function(combine, identity)` with those of the job's fold, in the lane's type.
template <class Function>
SERRATE_INLINE void with_combiner(const abi::Accumulate& job, const Function& function) {
  with_fold(job.fold, job.lane, [&]<Fold f, class T>(std::integral_constant<Fold, f>, T) {
    using M = Monoid<f, T, int>;
    if constexpr (!M::locates) {
      function([](T a, T b) { return M::append(M::of(a, 0), M::of(b, 0)).value; }, T{M::neutral});
    }
  });
}

/// Scans up to `Capacity` items in scratch, by chunks whose totals are kept after the items.
template <int Capacity>
struct ChunkedScan {
  static constexpr int most_chunks = divide_up(Capacity, chunk_items);
  static constexpr int padded = most_chunks * chunk_items;
  using Totals = ChunkedScan<most_chunks>;

  /// The items that the scratch must hold, with the totals of every level.
  static constexpr int room() {
    if constexpr (most_chunks > 1) {
      return padded + Totals::room();
    } else {
      return padded;
    }
  }

  /// `starts` marks the first item of each list, and comes clear at the other levels. Places past
  /// `count` are scanned too, to no effect. The whole team must call this after a barrier, and it
  /// ends with one.
  template <class Team, class T, class Combine>
  SERRATE_INLINE static void run(const Team& team, T* values, std::uint8_t* starts, int count,
                                 const Combine& combine) {
    const int chunks = divide_up(count, chunk_items);
    SERRATE_NO_UNROLL
    for (int chunk = team.rank(); chunk < chunks; chunk += Team::size) {
      T* own = values + chunk * chunk_items;
      std::uint8_t* marks = starts + chunk * chunk_items;
      // Read first, so that no load has to wait for a store.
      T held[chunk_items];
      unsigned bits = 0;
      SERRATE_UNROLL
      for (int i = 0; i < chunk_items; ++i) {
        held[i] = own[i];
        bits |= unsigned{marks[i]} << i;
      }
      T total = held[0];
      SERRATE_UNROLL
      for (int i = 1; i < chunk_items; ++i) {
        own[i] = total = (bits >> i & 1U) != 0 ? held[i] : combine(total, held[i]);
      }
      if constexpr (most_chunks > 1) {
        values[padded + chunk] = total;
        starts[padded + chunk] = bits != 0;
        // From here on, a chunk's first mark counts its items before the first start.
        marks[0] = static_cast<std::uint8_t>(lowest_bit(bits | 1U << chunk_items));
      }
    }
    team.barrier();
    if constexpr (most_chunks > 1) {
      Totals::run(team, values + padded, starts + padded, chunks, combine);
      SERRATE_NO_UNROLL
      for (int chunk = team.rank() + 1; chunk < chunks; chunk += Team::size) {
        T* own = values + chunk * chunk_items;
        const T before = values[padded + chunk - 1];
        const int head = starts[chunk * chunk_items];
        SERRATE_UNROLL
        for (int i = 0; i < chunk_items; ++i) {
          if (i < head) own[i] = combine(before, own[i]);
        }
      }
      team.barrier();
    }
  }
};

/// What each tile tells those after it. The addresses are null if there is only one.
struct TileSummaries {
  /// The running value of the list that the tile leaves open.
  void* totals;
  /// Whether that list starts in the tile.
  bool* starts;
  /// The tile's items that belong to a list of an earlier tile.
  Range* heads;
};

/// With `job.starts`, the path is that of one list, and serves only to divide the items.
struct AccumulateTile {
  abi::Accumulate job;
  MergePath path;
  TileSummaries summaries;

  static constexpr bool is_light = true;
  static constexpr int room = ChunkedScan<tile_steps>::room();

  SERRATE_INLINE Index value_bytes() const {
    return Index{room} * (abi::is_wide(job.lane) ? 8 : 4);
  }

  std::size_t scratch() const {
    return Carver::bytes<char>(value_bytes()) + Carver::bytes<std::uint8_t>(room);
  }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver carver = team.scratch();
    void* staged = carver.take<char>(value_bytes());
    auto* starts = carver.take<std::uint8_t>(room);
    const PathTile tile = path[number];
    const int item_bytes = abi::is_wide(job.lane) ? 8 : 4;
    path.read_ahead(team, number, job.values, item_bytes);

    auto* words = static_cast<std::uint64_t*>(static_cast<void*>(starts));
    share(team, divide_up(room, 8), [&](int i) { words[i] = 0; });
    team.barrier();
    StoredItems{job.values}.copy(team, {tile.first_item, tile.items, staged}, item_bytes,
                                 [&] { mark_starts(team, tile, starts); });
    team.barrier();
    const bool is_open = summarize(team, number, tile, starts);

    with_combiner(job, [&]<class Combine, class T>(const Combine& combine, T identity) {
      auto* values = static_cast<T*>(staged);
      ChunkedScan<tile_steps>::run(team, values, starts, tile.items, combine);
      T* to = static_cast<T*>(job.results) + tile.first_item;
      share(team, tile.items, [&](int i) { to[i] = values[i]; });
      if (team.rank() == 0 && summaries.totals != nullptr) {
        static_cast<T*>(summaries.totals)[number] = is_open ? values[tile.items - 1] : identity;
      }
    });
  }

  template <class Team>
  SERRATE_INLINE void mark_starts(const Team& team, const PathTile& tile,
                                  std::uint8_t* starts) const {
    if (job.starts != nullptr) {
      share(team, tile.items, [&](int i) { starts[i] = job.starts[tile.first_item + i]; });
    } else {
      // An empty list marks the place that the next one does.
      share(team, tile.lists, [&](int i) {
        const Index item = path.start(tile.first_list + i + 1) - tile.first_item;
        if (item < tile.items) starts[item] = 1;
      });
    }
  }

  /// On the first thread, notes what later tiles need and gives whether the open list has items
  /// here.
  template <class Team>
  SERRATE_INLINE bool summarize(const Team& team, Index number, const PathTile& tile,
                                const std::uint8_t* starts) const {
    bool is_open = tile.items > 0;
    if (team.rank() == 0 && summaries.totals != nullptr) {
      const Index first = tile.first_item;
      Index head = 0;
      if (job.starts != nullptr) {
        const auto* words = static_cast<const std::uint64_t*>(static_cast<const void*>(starts));
        while (head < tile.items && words[head / 8] == 0) head += 8;
        head = head < tile.items ? head + lowest_bit(words[head / 8]) / 8 : tile.items;
        summaries.starts[number] = head < tile.items;
      } else {
        const bool continues = path.start(tile.first_list) < first;
        if (continues) head = tile.lists > 0 ? path.start(tile.first_list + 1) - first : tile.items;
        summaries.starts[number] = tile.lists > 0 || !continues;
        is_open = path.start(tile.first_list + tile.lists) < first + tile.items;
      }
      summaries.heads[number] = {first, first + head};
    }
    // The scan overwrites the marks.
    if (job.starts != nullptr) team.barrier();
    return is_open;
  }
};

/// Completes the head of the tile after each one, once the totals have been scanned.
struct AccumulateHeads {
  abi::Accumulate job;
  TileSummaries summaries;

  static constexpr bool is_light = true;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    const Range head = summaries.heads[tile + 1];
    with_combiner(job, [&]<class Combine, class T>(const Combine& combine, T) {
      const T before = static_cast<const T*>(summaries.totals)[tile];
      T* results = static_cast<T*>(job.results) + head.begin;
      copy_tile<tile_steps>(team, static_cast<int>(head.end - head.begin), results, results,
                            [&](T value) { return combine(before, value); });
    });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Accumulate> {
  static std::size_t workspace(const abi::Accumulate& job) {
    std::size_t bytes = MergePath::workspace(job.segments);
    for (Index tiles = MergePath::tiles(job.segments); tiles > 1;
         tiles = MergePath::tiles(one_list(tiles))) {
      bytes +=
          Carver::bytes<Index>(tiles) + Carver::bytes<bool>(tiles) + Carver::bytes<Range>(tiles);
    }
    return bytes;
  }

  static void run(const Launcher& launcher, const abi::Accumulate& job, void* block) {
    Carver workspace(block);
    const MergePath path = MergePath::split(launcher, job.segments, workspace);
    const Index tiles = path.tiles();
    TileSummaries summaries{};
    if (tiles > 1) {
      summaries = {workspace.take<Index>(tiles), workspace.take<bool>(tiles),
                   workspace.take<Range>(tiles)};
    }
    const AccumulateTile kernel{job, path, summaries};
    launcher.tiles("serrate::accumulate", tiles, kernel.scratch(), kernel);
    if (tiles <= 1) return;
    run(launcher,
        {one_list(tiles), job.fold, job.lane, summaries.starts, summaries.totals, summaries.totals},
        workspace.rest());
    launcher.tiles("serrate::accumulate::heads", tiles - 1, 0, AccumulateHeads{job, summaries});
  }

 private:
  static abi::Segments one_list(Index items) { return {nullptr, items, 1, items}; }
};

}  // namespace serrate::kernels

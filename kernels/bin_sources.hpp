// Where a histogram's threads get the bins of their items.
//
// `each_batch(team, range, bins, scratch, function)` calls `function(first, batch)` on all the
// team's threads together. Item `k` of a thread's batch is at position `first + k * Team::size`.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/merge_path.hpp"

namespace serrate::kernels {

template <class Bin, int Size>
struct BinBatch {
  static constexpr int size = Size;

  /// From `limit` on, a number is no bin.
  Bin numbers[Size];
  Bin limit;

  SERRATE_INLINE bool has(int k) const { return numbers[k] < limit; }

  /// Calls `function(bin)` for each item that has a bin.
  template <class Function>
  SERRATE_INLINE void each(const Function& function) const {
    SERRATE_UNROLL
    for (int k = 0; k < Size; ++k) {
      if (has(k)) function(numbers[k]);
    }
  }
};

/// A program stages the bins.
struct StagedBins {
  static constexpr int tile_items = 1024;
  static constexpr std::size_t scratch = Carver::bytes<Index>(tile_items);

  abi::Program program;

  template <class Team, class Function>
  SERRATE_INLINE void each_batch(const Team& team, Range range, Index bins, void* block,
                                 const Function& function) const {
    using Batch = BinBatch<std::uint64_t, Team::size == 1 ? 64 : tile_items / Team::size>;
    Carver carver(block);
    auto* staged = carver.take<std::uint64_t>(tile_items);
    for (Index first = range.begin; first < range.end; first += tile_items) {
      const auto items = static_cast<int>(smaller<Index>(tile_items, range.end - first));
      evaluate(team, program, {first, items, staged}, sizeof(Index), carver.rest());
      team.barrier();
      for (int done = 0; done < items; done += Batch::size * Team::size) {
        Batch batch;
        batch.limit = static_cast<std::uint64_t>(bins);
        SERRATE_UNROLL
        for (int k = 0; k < Batch::size; ++k) {
          const int item = done + k * Team::size + team.rank();
          batch.numbers[k] = item < items ? staged[item] : batch.limit;
        }
        function(first + done + team.rank(), batch);
      }
      team.barrier();
    }
  }
};

/// Stored reals find their own bins, as `abi::EvenBins` describes.
template <class T>
class EvenBins {
 public:
  explicit EvenBins(const abi::EvenBins& even)
      : values_(static_cast<const T*>(even.values)),
        thresholds_(static_cast<const T*>(even.thresholds)) {}

  template <class Team, class Function>
  SERRATE_INLINE void each_batch(const Team& team, Range range, Index bins, void* /*block*/,
                                 const Function& function) const {
    using Batch = BinBatch<std::uint32_t, 8>;
    constexpr int tile_items = Batch::size * Team::size;
    const auto count = static_cast<T>(bins);
    const T scale = count / (thresholds_[bins] - thresholds_[0]);
    const T origin = thresholds_[0] - 1 / (2 * scale);
    for (Index first = range.begin; first < range.end; first += tile_items) {
      const auto left = static_cast<int>(smaller<Index>(2 * tile_items, range.end - first));
      if (team.rank() == 0 && left > tile_items)
        team.prefetch(values_ + first + tile_items, (left - tile_items) * sizeof(T));
      T held[Batch::size];
      SERRATE_UNROLL
      for (int k = 0; k < Batch::size; ++k) {
        held[k] = k * Team::size < left - team.rank()
                      ? (values_ + first + team.rank())[k * Team::size]
                      : origin;
      }
      Batch batch;
      batch.limit = static_cast<std::uint32_t>(bins);
      SERRATE_UNROLL
      for (int k = 0; k < Batch::size; ++k) {
        // `fmax` turns NaN into 0.
        const auto nearest = static_cast<std::uint32_t>(
            std::fmin(std::fmax((held[k] - origin) * scale, T{0}), count));
        batch.numbers[k] = nearest - (held[k] >= thresholds_[nearest] ? 0 : 1);
      }
      function(first + team.rank(), batch);
    }
  }

 private:
  const T* values_;
  const T* thresholds_;
};

}  // namespace serrate::kernels

// Histogram. Counts use integer atomics, and weights a `DigitSum` for each bin, so the order of the
// items never matters.
#pragma once

#include <cstdint>

#include "kernels/digit_sum.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

struct HistogramPart {
  abi::Histogram job;
  Index part_items;
  DigitSum* cells;
  /// 0 if all the parts share their cells.
  Index part_cells;
  Weighing halves;

  static constexpr int tile_items = 1024;
  static constexpr Index max_scratch_bins = 2048;

  /// The bins that are counted in scratch before they are added to the totals.
  SERRATE_INLINE Index scratch_bins() const {
    return job.weights == nullptr && job.bins <= max_scratch_bins ? job.bins : 0;
  }

  std::size_t scratch() const {
    return Carver::bytes<Index>(tile_items) + Carver::bytes<std::uint32_t>(scratch_bins());
  }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index part) const {
    Carver carver = team.scratch();
    auto* bins = carver.take<std::uint64_t>(tile_items);
    auto* counts = carver.take<std::uint32_t>(scratch_bins());
    auto* totals = static_cast<AtomicIndex*>(job.totals);
    const auto limit = static_cast<std::uint64_t>(job.bins);
    DigitSum* sums = job.weights != nullptr ? cells + part * part_cells : nullptr;

    share(team, scratch_bins(), [&](Index bin) { counts[bin] = 0; });
    if (sums != nullptr) share(team, part_cells, [&](Index bin) { sums[bin] = DigitSum(); });
    const Index last = smaller((part + 1) * part_items, job.items);
    for (Index first = part * part_items; first < last; first += tile_items) {
      const auto items = static_cast<int>(smaller<Index>(tile_items, last - first));
      evaluate(team, job.program, {first, items, bins}, sizeof(Index), carver.rest());
      team.barrier();
      if (sums != nullptr) {
        weigh(team, sums, job.bins, bins, job.weights + first, items, halves);
      } else if (scratch_bins() > 0) {
        share(team, items, [&](int i) {
          if (bins[i] < limit) team.increment(counts + bins[i]);
        });
      } else {
        share(team, items, [&](int i) {
          if (bins[i] < limit) Kokkos::atomic_fetch_add(totals + bins[i], AtomicIndex{1});
        });
      }
      team.barrier();
    }
    share(team, scratch_bins(), [&](Index bin) {
      if (counts[bin] != 0) Kokkos::atomic_fetch_add(totals + bin, AtomicIndex{counts[bin]});
    });
  }
};

struct ClearCell {
  DigitSum* cells;

  SERRATE_INLINE void operator()(Index bin) const { cells[bin] = DigitSum(); }
};

template <class Launcher>
struct Primitive<Launcher, abi::Histogram> {
  /// Among many bins a GPU's threads seldom meet, and cells for each team would not fit its cache.
  static bool shares_cells(const abi::Histogram& job) {
    return Launcher::Team::size > 1 && job.bins > HistogramPart::max_scratch_bins;
  }

  static Index part_items(const abi::Histogram& job) {
    constexpr Index tile = HistogramPart::tile_items;
    constexpr Index most_cells = Index{1} << 21;
    constexpr Index most_in_a_counter = Index{1} << 31;
    Index parts = Launcher::enough_teams;
    if (job.weights != nullptr && !shares_cells(job))
      parts = smaller(parts, larger<Index>(smaller(most_cells, job.items / 4) / job.bins, 1));
    return smaller(larger<Index>(divide_up(job.items, parts * tile), 1) * tile, most_in_a_counter);
  }

  static Index parts(const abi::Histogram& job) { return divide_up(job.items, part_items(job)); }
  static Index tables(const abi::Histogram& job) { return shares_cells(job) ? 1 : parts(job); }

  static std::size_t workspace(const abi::Histogram& job) {
    return job.weights != nullptr ? Carver::bytes<DigitSum>(tables(job) * job.bins) : 0;
  }

  static void run(const Launcher& launcher, const abi::Histogram& job, void* workspace) {
    auto* cells = static_cast<DigitSum*>(workspace);
    const auto fill = [&](Index part_cells, Weighing halves) {
      const HistogramPart kernel{job, part_items(job), cells, part_cells, halves};
      launcher.tiles("serrate::histogram", parts(job),
                     kernel.scratch() + Launcher::Team::Machine::scratch_bytes(job.program.slots),
                     kernel);
    };
    if (job.weights == nullptr) return fill(0, Weighing::both);
    if (shares_cells(job)) {
      launcher.items("serrate::histogram::clear", job.bins, ClearCell{cells});
      fill(0, Weighing::admit);
      fill(0, Weighing::add);
    } else {
      fill(job.bins, Weighing::both);
    }
    MergeCells{cells, tables(job), job.bins, job.bins, job.totals}.run(launcher,
                                                                       "serrate::histogram::add");
  }
};

}  // namespace serrate::kernels

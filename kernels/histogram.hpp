// Histogram. Counts use integer atomics, whose order does not matter. Weights do not: each team
// sums a fixed share of the items into bins of its own, and those are added in order.
#pragma once

#include <cstdint>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

struct HistogramPart {
  abi::Histogram job;
  Index part_items;
  double* part_sums;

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
    double* sums = job.weights != nullptr ? part_sums + part * job.bins : nullptr;

    share(team, scratch_bins(), [&](Index bin) { counts[bin] = 0; });
    if (sums != nullptr) share(team, job.bins, [&](Index bin) { sums[bin] = 0; });
    const Index last = smaller((part + 1) * part_items, job.items);
    for (Index first = part * part_items; first < last; first += tile_items) {
      const auto items = static_cast<int>(smaller<Index>(tile_items, last - first));
      evaluate(team, job.program, {first, items, bins}, sizeof(Index), carver.rest());
      team.barrier();
      if (sums != nullptr) {
        // Every thread reads all the items, and adds those of the bins that it owns.
        for (int i = 0; i < items; ++i) {
          const bool owned = bins[i] % Team::size == static_cast<unsigned>(team.rank());
          if (owned && bins[i] < limit) sums[bins[i]] += job.weights[first + i];
        }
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

struct AddPartSums {
  Index bins;
  Index parts;
  const double* part_sums;
  double* totals;

  SERRATE_INLINE void operator()(Index bin) const {
    double total = 0;
    for (Index part = 0; part < parts; ++part) total += part_sums[part * bins + bin];
    totals[bin] = total;
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Histogram> {
  static Index part_items(const abi::Histogram& job) {
    constexpr Index tile = HistogramPart::tile_items;
    constexpr Index most_sums = Index{1} << 24;
    constexpr Index most_in_a_counter = Index{1} << 31;
    Index parts = Launcher::enough_teams;
    if (job.weights != nullptr) parts = smaller(parts, larger<Index>(most_sums / job.bins, 1));
    return smaller(larger<Index>(divide_up(job.items, parts * tile), 1) * tile, most_in_a_counter);
  }

  static Index parts(const abi::Histogram& job) { return divide_up(job.items, part_items(job)); }

  static std::size_t workspace(const abi::Histogram& job) {
    return job.weights != nullptr ? Carver::bytes<double>(parts(job) * job.bins) : 0;
  }

  static void run(const Launcher& launcher, const abi::Histogram& job, void* workspace) {
    auto* part_sums = static_cast<double*>(workspace);
    const HistogramPart kernel{job, part_items(job), part_sums};
    launcher.tiles("serrate::histogram", parts(job),
                   kernel.scratch() + Launcher::Team::Machine::scratch_bytes(job.program.slots),
                   kernel);
    if (job.weights == nullptr) return;
    launcher.items("serrate::histogram::add", job.bins,
                   AddPartSums{job.bins, parts(job), part_sums, static_cast<double*>(job.totals)});
  }
};

}  // namespace serrate::kernels

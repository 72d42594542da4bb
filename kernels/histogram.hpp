// Histogram. Counts use integer atomics, and weights a `DigitSum` for each bin, so the order of the
// items never matters.
#pragma once

#include <cstdint>

#include "kernels/bin_sources.hpp"
#include "kernels/digit_sum.hpp"
#include "kernels/weight_span.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

/// Where a team adds its items.
enum class Tally : std::uint8_t {
  scratch_counts,
  shared_counts,
  scratch_cells,
  own_cells,
  shared_cells
};

/// The two halves of adding weights to their bins' cells; see `DigitSum::admit`.
enum class Weighing : std::uint8_t { admit, add, both };

/// What the teams of a launch do, whatever gives them their bins.
struct Filling {
  Index items;
  Index bins;
  const void* weights;
  bool are_weights_narrow;
  void* totals;
  Index part_items;
  Tally tally;
  /// The tables in scratch, a power of two. Lanes take them in turn, and so meet less often at a
  /// peak. Those of counts are interleaved: with 32 of them, each lane has a bank to itself.
  int copies;
  DigitSum* cells;
  Weighing halves;
  /// Only with shared cells.
  const WeightSpan* span = nullptr;

  static constexpr Index most_scratch_counts = 2048;

  /// An odd number of words, so that a member of neighbouring cells is in different banks.
  struct ScratchCell {
    ScratchDigitSum sum;
    std::uint32_t padding;
  };

  SERRATE_INLINE std::size_t table_bytes() const {
    return tally == Tally::scratch_counts  ? Carver::bytes<std::uint32_t>(copies * bins)
           : tally == Tally::scratch_cells ? Carver::bytes<ScratchCell>(copies * bins)
                                           : 0;
  }
};

/// `Source` is one of bin_sources.hpp. A kernel that never weighs needs fewer registers.
template <class Source, bool MayWeigh = true>
struct HistogramPart {
  using ScratchCell = Filling::ScratchCell;

  Filling job;
  Source source;

  static constexpr Load load = MayWeigh ? Load::heavy : Load::light;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index part) const {
    const Range range{part * job.part_items, smaller((part + 1) * job.part_items, job.items)};
    void* table = team.scratch().rest();
    auto* words = static_cast<std::uint32_t*>(table);
    auto* totals = static_cast<AtomicIndex*>(job.totals);
    DigitSum* cells = job.cells + (job.tally == Tally::shared_cells ? 0 : part * job.bins);
    const bool is_fixed = MayWeigh && job.span != nullptr && job.span->is_narrow();
    if (is_fixed && job.halves == Weighing::admit) return;
    const FixedPoint fixed(is_fixed ? *job.span : WeightSpan{}, job.items);
    const int table_words = static_cast<int>(job.table_bytes() / sizeof(std::uint32_t));
    share(team, table_words, [&](int word) { words[word] = 0; });
    if (job.tally == Tally::own_cells)
      share(team, job.bins, [&](Index bin) { cells[bin] = DigitSum(); });
    team.barrier();

    const int own = team.rank() & (job.copies - 1);
    source.each_batch(
        team, range, job.bins, words + table_words, [&](Index first, const auto& batch) {
          if (job.tally == Tally::scratch_counts) {
            batch.each([&](auto bin) { team.increment(words + own + bin * job.copies); });
          } else if (!MayWeigh || job.tally == Tally::shared_counts) {
            batch.each([&](auto bin) { Kokkos::atomic_fetch_add(totals + bin, AtomicIndex{1}); });
          } else if (is_fixed) {
            each_weight<Team>(first, batch, [&](const auto& each) {
              if constexpr (Team::size > 1)
                each([&](auto bin, double weight) { fixed.add(team, cells, bin, weight); });
            });
          } else if (Team::size > 1 && job.tally == Tally::scratch_cells) {
            ScratchCell* mine = static_cast<ScratchCell*>(table) + own * job.bins;
            weigh_batch(team, first, batch, [&](auto bin) -> auto& { return mine[bin].sum; });
          } else {
            if (Team::size == 1 && job.bins > Filling::most_scratch_counts)
              batch.each([&](auto bin) { prefetch_after(cells + bin, 0); });
            weigh_batch(team, first, batch, [&](auto bin) -> auto& { return cells[bin]; });
          }
        });
    if (table_words == 0) return;
    team.barrier();
    share(team, static_cast<int>(job.bins), [&](int bin) {
      if (MayWeigh && job.tally == Tally::scratch_cells) {
        cells[bin] = sum_of_copies(static_cast<const ScratchCell*>(table) + bin);
      } else if (const AtomicIndex count = count_of(words, bin); count != 0) {
        Kokkos::atomic_fetch_add(totals + bin, count);
      }
    });
  }

 private:
  SERRATE_INLINE AtomicIndex count_of(const std::uint32_t* words, int bin) const {
    AtomicIndex count = 0;
    // Neighbouring bins start in different banks.
    for (int copy = bin; copy < bin + job.copies; ++copy)
      count += words[bin * job.copies + (copy & (job.copies - 1))];
    return count;
  }

  SERRATE_INLINE DigitSum sum_of_copies(const ScratchCell* first) const {
    DigitSum sum;
    for (int copy = 0; copy < job.copies; ++copy) sum.merge(first[copy * job.bins].sum.whole());
    return sum;
  }

  /// Loads a batch's weights, and calls `use(each)`. `each(function)` then calls `function(bin,
  /// weight)` for every item, with a weight of zero where there is no bin.
  template <class Team, class Batch, class Use>
  SERRATE_INLINE void each_weight(Index first, const Batch& batch, const Use& use) const {
    double weights[Batch::size];
    const auto read = [&](const auto* from) {
      if constexpr (Team::size == 1) {
        for (int k = 0; k < Batch::size; k += 8) prefetch_after(from + k, 4096);
      }
      SERRATE_UNROLL
      for (int k = 0; k < Batch::size; ++k) weights[k] = batch.has(k) ? from[k * Team::size] : 0;
    };
    job.are_weights_narrow ? read(static_cast<const float*>(job.weights) + first)
                           : read(static_cast<const double*>(job.weights) + first);
    use([&](const auto& function) {
      SERRATE_UNROLL
      for (int k = 0; k < Batch::size; ++k) function(batch.numbers[k], weights[k]);
    });
  }

  /// Unless the teams share their cells, this ends with a barrier.
  template <class Team, class Batch, class CellOf>
  SERRATE_INLINE void weigh_batch(const Team& team, Index first, const Batch& batch,
                                  const CellOf& cell_of) const {
    each_weight<Team>(first, batch, [&](const auto& each) {
      constexpr bool is_shared = Team::size > 1;
      if (job.halves != Weighing::add) {
        each([&](auto bin, double weight) {
          if (weight != 0) cell_of(bin).template admit<is_shared>(weight);
        });
      }
      if (job.halves == Weighing::both) team.barrier();
      if (job.halves != Weighing::admit) {
        each([&](auto bin, double weight) {
          if (weight != 0) cell_of(bin).template add<is_shared>(weight);
        });
      }
      if (job.halves == Weighing::both) team.barrier();
    });
  }
};

struct ClearCell {
  DigitSum* cells;

  SERRATE_INLINE void operator()(Index bin) const { cells[bin] = DigitSum(); }
};

template <class Launcher>
struct Primitive<Launcher, abi::Histogram> {
  static std::size_t workspace(const abi::Histogram& job) {
    return job.weights != nullptr ? Carver::bytes<DigitSum>(tables(job) * job.bins + 1) : 0;
  }

  static void run(const Launcher& launcher, const abi::Histogram& job, void* workspace) {
    auto* cells = static_cast<DigitSum*>(workspace);
    Filling filling{job.items,  job.bins,        job.weights, job.are_weights_narrow,
                    job.totals, part_items(job), tally(job),  copies(job),
                    cells,      Weighing::both};
    if constexpr (Team::size > 1) {
      if (filling.tally == Tally::shared_cells) return weigh_together(launcher, job, filling);
    }
    fill(launcher, job, filling);
    if (job.weights == nullptr) return;
    MergeCells{cells, tables(job), job.bins, job.bins, job.totals}.run(launcher,
                                                                       "serrate::histogram::add");
  }

 private:
  using Team = typename Launcher::Team;

  static bool finds_bins(const abi::Histogram& job) { return job.even.values != nullptr; }

  static Tally tally(const abi::Histogram& job) {
    const bool are_many = job.bins > Filling::most_scratch_counts;
    if (job.weights == nullptr) return are_many ? Tally::shared_counts : Tally::scratch_counts;
    if (Team::size == 1) return Tally::own_cells;
    // Among many bins a GPU's threads seldom meet, and cells for each team would not fit its cache.
    if (are_many) return Tally::shared_cells;
    // A program's slots and staged bins leave 14 KiB.
    return job.bins <= (finds_bins(job) ? 1024 : 384) ? Tally::scratch_cells : Tally::own_cells;
  }

  static int copies(const abi::Histogram& job) {
    if (Team::size == 1) return 1;
    const bool counts = job.weights == nullptr;
    // A team clears and adds up all its copies, however few its items.
    const Index most_bins =
        counts ? smaller(Filling::most_scratch_counts, part_items(job) / 4) : 256;
    int count = 1;
    while (count < (counts ? 32 : 4) && 2 * count * job.bins <= most_bins) count *= 2;
    return count;
  }

  static Index part_items(const abi::Histogram& job) {
    constexpr Index tile = StagedBins::tile_items;
    constexpr Index most_cells = Index{1} << 21;
    constexpr Index most_in_a_counter = Index{1} << 31;
    // With several rounds of teams, the last leaves little of a GPU idle.
    Index parts = Launcher::enough_teams * (Team::size > 1 ? 4 : 1);
    if (job.weights != nullptr && tally(job) != Tally::shared_cells)
      parts = smaller(parts, larger<Index>(smaller(most_cells, job.items / 4) / job.bins, 1));
    // These teams spend much of their time on their tables.
    if (tally(job) == Tally::scratch_cells ||
        (tally(job) == Tally::scratch_counts && finds_bins(job)))
      parts = smaller(parts, 2 * Launcher::enough_teams);
    return smaller(larger<Index>(divide_up(job.items, parts * tile), 1) * tile, most_in_a_counter);
  }

  static Index parts(const abi::Histogram& job) { return divide_up(job.items, part_items(job)); }
  static Index tables(const abi::Histogram& job) {
    return tally(job) == Tally::shared_cells ? 1 : parts(job);
  }

  static void weigh_together(const Launcher& launcher, const abi::Histogram& job, Filling filling) {
    // The span takes the place of one more cell.
    auto* span = static_cast<WeightSpan*>(static_cast<void*>(filling.cells + job.bins));
    launcher.items("serrate::histogram::clear", job.bins + 1, ClearCell{filling.cells});
    launcher.tiles(
        "serrate::histogram::survey", parts(job), 0,
        SurveyWeights{job.weights, job.are_weights_narrow, job.items, filling.part_items, span});
    filling.span = span;
    for (const Weighing half : {Weighing::admit, Weighing::add}) {
      filling.halves = half;
      fill(launcher, job, filling);
    }
    launcher.items(
        "serrate::histogram::finish", job.bins,
        FinishSharedCell{filling.cells, span, job.items, static_cast<double*>(job.totals)});
  }

  static void fill(const Launcher& launcher, const abi::Histogram& job, const Filling& filling) {
    const auto launch = [&](const auto& kernel, std::size_t scratch = 0) {
      launcher.tiles("serrate::histogram", parts(job), filling.table_bytes() + scratch, kernel);
    };
    if constexpr (Team::size > 1) {
      using Narrow = EvenBins<float>;
      using Wide = EvenBins<double>;
      if (finds_bins(job)) {
        if (abi::is_wide(job.even.lane))
          return launch(HistogramPart<Wide>{filling, Wide(job.even)});
        if (job.weights != nullptr) return launch(HistogramPart<Narrow>{filling, Narrow(job.even)});
        return launch(HistogramPart<Narrow, false>{filling, Narrow(job.even)});
      }
    }
    launch(HistogramPart<StagedBins>{filling, {job.program}},
           StagedBins::scratch + Team::Machine::scratch_bytes(job.program.slots));
  }
};

}  // namespace serrate::kernels

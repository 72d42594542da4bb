// A gather whose runs of positions are taken in a given order, so that the runs that read one
// region of the source follow each other while a cache holds it.
#pragma once

#include <cstdint>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

template <class Word>
struct PermuteRuns {
  static constexpr Load load = Load::light;
  static constexpr Index run_items = abi::Permute::run_items;
  static constexpr Index team_runs = 16;

  abi::Permute job;

  SERRATE_INLINE Index runs() const { return divide_up(job.items, run_items); }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    job.order.narrow ? move<std::int32_t>(team, tile) : move<Index>(team, tile);
  }

  template <class Position, class Team>
  SERRATE_INLINE void move(const Team& team, Index tile) const {
    const auto* source = static_cast<const Word*>(job.source);
    const auto* order = static_cast<const Position*>(job.order.address);
    auto* result = static_cast<Word*>(job.result);
    const Index last = runs() - 1;
    for (Index turn = tile * team_runs; turn <= smaller((tile + 1) * team_runs - 1, last); ++turn) {
      const Index first = job.turns[turn] * run_items;
      const Index later = job.turns[smaller(turn + 2, last)] * run_items;
      // The turns sweep over the source about as fast as they write.
      send_for(source + turn * run_items, 1 << 18);
      send_for(order + later);
      send_for(result + later);
      share(team, smaller(Index{run_items}, job.items - first),
            [&](Index i) { result[first + i] = source[order[first + i]]; });
    }
  }

  template <class T>
  SERRATE_INLINE static void send_for(const T* run, int bytes_ahead = 0) {
    for (int byte = 0; byte < run_items * int{sizeof(T)}; byte += 64)
      prefetch_after(run, bytes_ahead + byte);
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Permute> {
  static std::size_t workspace(const abi::Permute& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Permute& job, void* /*workspace*/) {
    if (job.is_wide) return launch(launcher, PermuteRuns<std::uint64_t>{job});
    launch(launcher, PermuteRuns<std::uint32_t>{job});
  }

 private:
  template <class Kernel>
  static void launch(const Launcher& launcher, const Kernel& kernel) {
    launcher.tiles("serrate::permute", divide_up(kernel.runs(), Kernel::team_runs), 0, kernel);
  }
};

}  // namespace serrate::kernels

// What the core may ask of a GPU's teams. The tests hold wide teams on the CPU to the same limits.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

/// The scratch that Kokkos grants a team on every GPU, some of it for its own use.
inline constexpr std::size_t team_scratch_bytes = std::size_t{48} << 10U;

/// `block_teams` is how many teams fit the device at once.
template <class Launcher>
abi::Traits traits_of(int block_teams) {
  constexpr std::size_t scratch = team_scratch_bytes - (std::size_t{4} << 10U);
  // A reduction keeps its tile in scratch too, and a histogram its bins.
  constexpr std::size_t tile = std::size_t{22} << 10U;
  constexpr std::size_t guides = std::size_t{8} << 10U;
  // A block's state and its step's program take at most this much. More slots than these would
  // leave too little of a multiprocessor's memory as its cache.
  constexpr std::size_t block_state = std::size_t{11} << 10U;
  constexpr std::size_t block_slots = 12;
  return {
      .reuses_inputs = true,
      .map_slots = scratch / Launcher::MapTeam::Machine::scratch_bytes(1),
      .staged_slots = (scratch - tile) / Launcher::Team::Machine::scratch_bytes(1),
      .guided_slots = (scratch - guides) / Launcher::Team::Machine::scratch_bytes(1),
      .has_special_kernels = true,
      .brief_spin = std::chrono::milliseconds(2),
      .costs = {.launch = Index{1} << 20,
                .small_job = Index{1} << 18,
                .batch_bytes = Index{512} << 20,
                // A single query is as fast on whole columns, and its results share intermediates.
                .block_primitives = 16,
                .block_bytes = Index{4} << 20,
                .block_rows = 128},
      .block_slots = static_cast<int>(std::min(
          block_slots, (scratch - block_state) / Launcher::BlockTeam::Machine::scratch_bytes(1))),
      .block_teams = block_teams};
}

}  // namespace serrate::backend

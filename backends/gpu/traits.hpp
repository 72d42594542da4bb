// What the core may ask of a GPU's teams. The tests hold wide teams on the CPU to the same limits.
#pragma once

#include <chrono>
#include <cstddef>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

/// The scratch that Kokkos grants a team on every GPU, some of it for its own use.
inline constexpr std::size_t team_scratch_bytes = std::size_t{48} << 10U;

template <class Launcher>
abi::Traits traits_of() {
  constexpr std::size_t scratch = team_scratch_bytes - (std::size_t{4} << 10U);
  // A reduction keeps its tile in scratch too, and that takes the most of any primitive.
  constexpr std::size_t tile = std::size_t{22} << 10U;
  return {
      .reuses_inputs = true,
      .map_slots = scratch / Launcher::MapTeam::Machine::scratch_bytes(1),
      .staged_slots = (scratch - tile) / Launcher::Team::Machine::scratch_bytes(1),
      .brief_spin = std::chrono::milliseconds(2),
      .costs = {
          .launch = Index{1} << 20, .small_job = Index{1} << 18, .batch_bytes = Index{512} << 20}};
}

}  // namespace serrate::backend

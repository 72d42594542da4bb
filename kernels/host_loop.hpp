// Runs a user's compiled loop on a CPU's threads.
#pragma once

#include <stdexcept>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

template <class Launcher>
struct Primitive<Launcher, abi::HostLoop> {
  static std::size_t workspace(const abi::HostLoop& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::HostLoop& job, void* /*workspace*/) {
    if constexpr (Launcher::Team::size == 1) {
      constexpr Index tile_items = 256;
      launcher.items("serrate::loop", divide_up(job.items, tile_items), [&](Index tile) {
        job.body(tile * tile_items, smaller((tile + 1) * tile_items, job.items));
      });
    } else {
      throw std::logic_error("a GPU cannot run a function of the host's");
    }
  }
};

}  // namespace serrate::kernels

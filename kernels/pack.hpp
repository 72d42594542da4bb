// Pack: a fused condition, stored as one bit an item.
#pragma once

#include <cstdint>

#include "kernels/streaming.hpp"
#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

struct PackTile {
  abi::Pack job;
  int tile_items;
  bool streams;

  SERRATE_INLINE Index bits() const { return (job.items / 64 + 1) * 64; }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index tile) const {
    Carver scratch = team.scratch();
    void* staging = scratch.take<std::uint8_t>(tile_items);
    const Index first = tile * tile_items;
    const auto padded = static_cast<int>(smaller<Index>(tile_items, bits() - first));
    const auto items = static_cast<int>(smaller<Index>(tile_items, job.items - first));

    evaluate(team, job.program, {first, items, staging, 0, streams}, 1, scratch.rest());
    share(team, padded - items, [&](int i) { static_cast<std::uint8_t*>(staging)[items + i] = 0; });
    team.barrier();

    const auto* flags = static_cast<const std::uint64_t*>(staging);
    auto* bytes = reinterpret_cast<std::uint8_t*>(job.words) + first / 8;
    share(team, padded / 8, [&](int i) { bytes[i] = pack_byte(flags[i]); });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Pack> {
  static std::size_t workspace(const abi::Pack& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Pack& job, void* /*workspace*/) {
    using Team = typename Launcher::Team;
    // Larger tiles spread a team's start over more items, when there are enough to go round.
    const int tile_items = job.items > 8192 * Launcher::enough_teams ? 4096 : 2048;
    const PackTile kernel{job, tile_items, streams<Team>(job.program, job.items)};
    interpret_tiles<Team>(launcher, "serrate::pack", divide_up<Index>(kernel.bits(), tile_items),
                          Carver::bytes<std::uint8_t>(tile_items), job.program, kernel);
  }
};

}  // namespace serrate::kernels

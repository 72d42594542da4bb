// Collect: many copies in one launch.
#pragma once

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

struct CollectPiece {
  abi::Collect job;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const abi::Collect::Piece piece = job.pieces[number];
    share(team, piece.bytes, [&](Index i) {
      static_cast<char*>(piece.to)[i] = static_cast<const char*>(piece.from)[i];
    });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Collect> {
  static std::size_t workspace(const abi::Collect& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Collect& job, void* /*workspace*/) {
    launcher.tiles("serrate::collect", job.count, 0, CollectPiece{job});
  }
};

}  // namespace serrate::kernels

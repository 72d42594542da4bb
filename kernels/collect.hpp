// Collect: many copies in one launch.
#pragma once

#include <algorithm>

#include "kernels/team.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::kernels {

template <int Most>
struct CollectPiece {
  abi::Collect::Piece pieces[Most];

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const abi::Collect::Piece piece = pieces[number];
    share(team, piece.bytes, [&](Index i) {
      static_cast<char*>(piece.to)[i] = static_cast<const char*>(piece.from)[i];
    });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Collect> {
  static std::size_t workspace(const abi::Collect& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Collect& job, void* /*workspace*/) {
    // Large arguments make a launch slower, and most reads are of one number.
    constexpr int few = 4;
    if (job.count <= few) return launch<few>(launcher, job);
    launch<abi::Collect::max_pieces>(launcher, job);
  }

 private:
  template <int Most>
  static void launch(const Launcher& launcher, const abi::Collect& job) {
    CollectPiece<Most> kernel{};
    std::copy_n(job.pieces, job.count, kernel.pieces);
    launcher.tiles("serrate::collect", job.count, 0, kernel);
  }
};

}  // namespace serrate::kernels

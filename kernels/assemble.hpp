// Assemble: puts the blocks' shares of their columns end to end.
#pragma once

#include <cstdint>

#include "kernels/team.hpp"
#include "serrate/abi/blocks.hpp"

namespace serrate::kernels {

struct AssemblePiece {
  static constexpr Load load = Load::light;

  const abi::Assembly* pieces;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    const abi::Assembly piece = pieces[number];
    if (piece.item_bytes == 0) {
      copy<std::int32_t, Index>(team, piece, piece.items, piece.base);
    } else if (piece.item_bytes % 4 == 0) {
      copy<std::uint32_t, std::uint32_t>(team, piece, piece.items * (piece.item_bytes / 4), 0);
    } else {
      copy<std::uint8_t, std::uint8_t>(team, piece, piece.items * piece.item_bytes, 0);
    }
  }

  template <class From, class To, class Team>
  SERRATE_INLINE static void copy(const Team& team, const abi::Assembly& piece, Index count,
                                  To base) {
    const auto* from = static_cast<const From*>(piece.from);
    auto* to = static_cast<To*>(piece.to);
    share(team, count, [=](Index i) { to[i] = static_cast<To>(base + from[i]); });
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Assemble> {
  static std::size_t workspace(const abi::Assemble& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Assemble& job, void* /*workspace*/) {
    launcher.tiles("serrate::assemble", job.count, 0, AssemblePiece{job.pieces});
  }
};

}  // namespace serrate::kernels

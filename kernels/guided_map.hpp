// A map that finds the positions of a mask, or the lists of its items, in each of its own tiles.
#pragma once

#include <span>
#include <variant>

#include "kernels/tile_lists.hpp"
#include "kernels/tile_selection.hpp"

namespace serrate::kernels {

/// One kernel serves both kinds of guide, since each copy of the interpreter is slow to compile.
struct GuidedTile {
  /// Its `words` are null if the lists guide.
  abi::Select selection;
  MergePath path;
  abi::Program program;
  /// An array from which the selection takes many items, or null.
  const std::int32_t* selected = nullptr;

  static constexpr std::size_t scratch =
      TileLists::scratch > TileSelection::scratch ? TileLists::scratch : TileSelection::scratch;

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver carver = team.scratch();
    void* slots = static_cast<char*>(carver.rest()) + scratch;
    Stretch stretch{};
    if (selection.words != nullptr) {
      TileSelection::read_ahead(team, selection, number, selected);
      const TileSelection found(team, selection, number, carver);
      stretch = {found.first, found.count, found.items, static_cast<std::int32_t>(found.lowest)};
    } else {
      path.read_ahead(team, number, nullptr, 0);
      TileLists lists(team, path, number, carver);
      lists.number_items(team);
      stretch = {lists.tile.first_item, lists.tile.items, lists.numbers(),
                 static_cast<std::int32_t>(lists.tile.first_list)};
    }
    if constexpr (Team::size > 1) {
      // The compiler then knows that these are the same in every lane, and holds them only once.
      stretch = {team.from_lane(stretch.first, 0), team.from_lane(stretch.count, 0),
                 stretch.staging, team.from_lane(stretch.lowest_guide, 0)};
    }
    evaluate(team, program, stretch, sizeof(std::uint16_t), slots);
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::GuidedMap> {
  static std::size_t workspace(const abi::GuidedMap& job) {
    const auto* lists = std::get_if<abi::Expand>(&job.guide);
    return lists != nullptr ? MergePath::workspace(lists->segments) : 0;
  }

  static void run(const Launcher& launcher, const abi::GuidedMap& job, void* block) {
    GuidedTile kernel{{}, MergePath({}, nullptr), job.program};
    Index tiles = 0;
    if (const auto* lists = std::get_if<abi::Expand>(&job.guide)) {
      Carver workspace(block);
      kernel.path = MergePath::split(launcher, lists->segments, workspace);
      tiles = kernel.path.tiles();
    } else {
      kernel.selection = std::get<abi::Select>(job.guide);
      kernel.selected = first_selected(job, kernel.selection.items);
      tiles = TileSelection::tiles(kernel.selection);
    }
    using Team = typename Launcher::template Plain<typename Launcher::Team>;
    launcher.template tiles<Team>(
        "serrate::guided_map", tiles,
        GuidedTile::scratch + Team::Machine::scratch_bytes(job.program.slots), kernel);
  }

 private:
  /// The tiles in flight would overfill a GPU's cache with more arrays than one, or a wider one.
  static const std::int32_t* first_selected(const abi::GuidedMap& job, Index flags) {
    if (4 * job.items < flags) return nullptr;
    for (const abi::Instruction step : std::span(job.program.instructions, job.program.length)) {
      if (step.op() != Op::gather) continue;
      const abi::Operand array = job.program.operands[step.operand()];
      const bool has_words = step.storage() == DType::float32 || step.storage() == DType::int32;
      return has_words && array.value == flags ? static_cast<const std::int32_t*>(array.address)
                                               : nullptr;
    }
    return nullptr;
  }
};

}  // namespace serrate::kernels

// Blocks: each team takes one block of rows after another through a whole plan. The block's columns
// lie in an arena of the team's own, which a CPU keeps in its cache. No result depends on which
// team has which block, or on where the blocks are cut.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <cstddef>
#include <cstdint>

#include "kernels/block_actions.hpp"

namespace serrate::kernels {

struct RunBlocks {
  abi::Blocks job;

  template <class Team>
  std::size_t scratch() const {
    return Carver::bytes<BlockState>(1) +
           Carver::bytes<abi::Operand>(abi::BlockStep::max_operands) +
           Carver::bytes<Index>(job.divided_domains) + Carver::bytes<std::int32_t>(job.domains) +
           Carver::bytes<BlockState::Room>(job.buffers) +
           Carver::bytes<abi::Instruction>(abi::Program::max_instructions) +
           Team::Machine::scratch_bytes(job.slots);
  }

  template <class Team>
  SERRATE_INLINE void operator()(const Team& team, Index number) const {
    Carver scratch = team.scratch();
    BlockState& state = *scratch.take<BlockState>(1);
    const BlockState arrays{.block = 0,
                            .carry = 0,
                            .used = 0,
                            .is_stopped = 0,
                            .operands = scratch.take<abi::Operand>(abi::BlockStep::max_operands),
                            .firsts = scratch.take<Index>(job.divided_domains),
                            .extents = scratch.take<std::int32_t>(job.domains),
                            .rooms = scratch.take<BlockState::Room>(job.buffers)};
    auto* instructions = scratch.take<abi::Instruction>(abi::Program::max_instructions);
    if (team.rank() == 0) state = arrays;

    std::byte* arena = static_cast<std::byte*>(job.arenas) + number * job.arena_bytes;
    DigitSum* cells = static_cast<DigitSum*>(job.cells) + number * job.bins;
    share(team, job.bins, [=](Index bin) { cells[bin] = DigitSum(); });

    while (start_block(team, state)) {
      const BlockOutputs outputs{job.status,
                                 cells,
                                 static_cast<std::byte*>(job.staging),
                                 job.staging_bytes,
                                 job.pieces + state.block * job.appended,
                                 job.divided_domains};
      SERRATE_NO_UNROLL
      for (const abi::BlockStep* step = job.steps; step != job.steps + job.step_count; ++step) {
        share(team, int{step->operands}, [&](int i) {
          arrays.operands[i] =
              resolve<Team>(job.operands[step->first_operand + i], state, arrays, arena);
        });
        const abi::Instruction* code = job.instructions + step->first_instruction;
        const int length = step->instructions;
        if constexpr (Team::size > 1) {
          share(team, length, [&](int i) { instructions[i] = code[i]; });
          code = instructions;
        }
        team.barrier();
        if (state.used > static_cast<AtomicIndex>(job.arena_bytes)) {
          Kokkos::atomic_fetch_or(&job.status->obstacles, unsigned{abi::BlockStatus::full_arena});
          return;
        }
        const abi::ProgramView program{
            length, {&job.status->fault, &job.status->has_fault}, code, arrays.operands};
        const int items = length > 0 ? arrays.extents[step->domain] + step->extra : 0;
        // After a selection most warps may have no item, and a thread's slots are its own.
        if (team.rank() < items) evaluate(team, program, {0, items, arena}, 0, scratch.rest());
        if (step->action != abi::BlockStep::Action::none) {
          team.barrier();
          BlockAction<Team>::run(team, step, &state, outputs);
        }
        team.barrier();
        if (state.is_stopped != 0) return;
      }
      share(team, job.domains, [&](int domain) {
        Kokkos::atomic_fetch_add(outputs.results() + domain,
                                 static_cast<AtomicIndex>(arrays.extents[domain]));
      });
    }
  }

 private:
  /// Claims the next block, with an empty arena. False if there is none, or the launch is given up.
  template <class Team>
  SERRATE_INLINE bool start_block(const Team& team, BlockState& state) const {
    team.barrier();
    share(team, job.buffers, [&](int buffer) { state.rooms[buffer] = {}; });
    if (team.rank() == 0) {
      const auto counter = [](Index& number) { return reinterpret_cast<AtomicIndex*>(&number); };
      abi::BlockStatus& status = *job.status;
      Kokkos::atomic_fetch_add(counter(status.used), state.used);
      Kokkos::atomic_fetch_max(counter(status.most_used), state.used);
      state.used = 0;
      state.block =
          static_cast<Index>(Kokkos::atomic_fetch_add(counter(status.next_block), AtomicIndex{1}));
      const bool goes_on = Kokkos::atomic_fetch_or(&status.obstacles, 0U) == 0;
      const Index first = state.firsts[0] = state.block * job.block_rows;
      state.extents[0] = goes_on ? static_cast<std::int32_t>(
                                       larger<Index>(smaller(job.block_rows, job.rows - first), 0))
                                 : 0;
    }
    team.barrier();
    return state.extents[0] > 0;
  }

  /// A step has one operand for each buffer that it writes, so no two threads change one room.
  template <class Team>
  SERRATE_INLINE static abi::Operand resolve(const abi::BlockOperand operand, BlockState& state,
                                             const BlockState& arrays, std::byte* arena) {
    if (operand.domain == abi::BlockOperand::none) return operand.whole;
    const Index length = (arrays.extents[operand.domain] >> operand.shift) + operand.extra;
    // Even an empty operand has one element that may be read.
    const Index skipped = operand.first < length ? operand.first : 0;
    const Index left = larger<Index>(length - operand.first, 0);
    if (operand.buffer == abi::BlockOperand::none) {
      const Index first = length > 0 ? arrays.firsts[operand.domain] + skipped : 0;
      return {static_cast<std::byte*>(operand.whole.address) + first * operand.item_bytes, left};
    }
    BlockState::Room& room = arrays.rooms[operand.buffer];
    if (const Index bytes = length * operand.item_bytes + block_padding;
        operand.is_written && bytes > room.bytes) {
      // With room to spare, since the buffer's next column is often about as long.
      const AtomicIndex taken = Carver::bytes<char>(bytes + bytes / 8);
      const AtomicIndex offset = Team::size > 1 ? Kokkos::atomic_fetch_add(&state.used, taken)
                                                : (state.used += taken) - taken;
      room = {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(taken)};
    }
    return {arena + room.offset + skipped * operand.item_bytes, left};
  }
};

template <class Launcher>
struct Primitive<Launcher, abi::Blocks> {
  static std::size_t workspace(const abi::Blocks& /*job*/) { return 0; }

  static void run(const Launcher& launcher, const abi::Blocks& job, void* /*workspace*/) {
    using Team = typename Launcher::BlockTeam;
    const RunBlocks kernel{job};
    launcher.template tiles<Team>("serrate::blocks", job.teams, kernel.scratch<Team>(), kernel);
    MergeCells{static_cast<const DigitSum*>(job.cells), job.teams, job.bins, job.weighted_bins,
               job.tallies}
        .run(launcher, "serrate::blocks::merge");
  }
};

}  // namespace serrate::kernels

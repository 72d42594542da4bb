// What a team knows of its block, and the actions that follow a step's program.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <cstddef>
#include <cstdint>

#include "kernels/block_lists.hpp"
#include "kernels/digit_sum.hpp"

namespace serrate::kernels {

/// Lies in the team's scratch, and is followed by its arrays.
struct BlockState {
  /// A buffer's part of the arena.
  struct Room {
    std::uint32_t offset;
    std::uint32_t bytes;
  };

  Index block;
  /// For a value that one thread hands to the others.
  Index carry;
  /// The bytes of the arena that buffers have taken.
  AtomicIndex used;
  /// Whether an action has met an obstacle.
  int is_stopped;

  abi::Operand* operands;
  /// By domain: where the block starts in the whole columns, and its extent.
  Index* firsts;
  std::int32_t* extents;
  Room* rooms;
};

/// The parts of a launch that actions need.
struct BlockOutputs {
  abi::BlockStatus* status;
  /// The team's own.
  DigitSum* cells;
  std::byte* staging;
  Index staging_bytes;
  /// The block's own.
  abi::BlockPiece* pieces;
  int divided_domains;

  SERRATE_INLINE AtomicIndex* results() const { return reinterpret_cast<AtomicIndex*>(status + 1); }
};

/// The whole team runs an action, after a barrier. What the action writes may be read after
/// another.
template <class Team>
class BlockAction {
  using Action = abi::BlockStep::Action;
  using I32 = std::int32_t;
  static constexpr bool is_shared = Team::size > 1;

 public:
  /// Not inlined, so that the interpreter keeps its registers; see `ReduceTile::fold_out_of_line`.
  SERRATE_OUTLINE static void run(Team team, const abi::BlockStep* step, BlockState* state,
                                  BlockOutputs outputs) {
    BlockAction(team, *step, *state, outputs).dispatch();
  }

 private:
  SERRATE_INLINE BlockAction(const Team& team, const abi::BlockStep& step, BlockState& state,
                             const BlockOutputs& outputs)
      : team_(team),
        step_(step),
        state_(state),
        outputs_(outputs),
        a_(state.operands[step.a]),
        b_(state.operands[step.b]),
        c_(state.operands[step.c]) {}

  template <class T>
  SERRATE_INLINE static T* as(abi::Operand operand) {
    return static_cast<T*>(operand.address);
  }
  SERRATE_INLINE int items() const { return static_cast<int>(a_.value); }
  SERRATE_INLINE BlockLists lists() const {
    const auto width = static_cast<int>(step_.x);
    return {as<I32>(b_), width, width == 0 ? static_cast<int>(b_.value) - 1 : items() / width};
  }

  /// Calls `function` with `a` as integers.
  template <class Function>
  SERRATE_INLINE void with_integers(const Function& function) const {
    step_.lane == abi::Lane::i32 ? function(as<const I32>(a_)) : function(as<const Index>(a_));
  }

  SERRATE_INLINE void stop_unless(bool holds) const {
    if (holds) return;
    Kokkos::atomic_fetch_or(&outputs_.status->obstacles, unsigned{abi::BlockStatus::uneven});
    state_.is_stopped = 1;
  }

  /// Gives the target domain its extent, or checks the one that it has.
  SERRATE_INLINE void settle(Index extent) const {
    if (team_.rank() != 0) return;
    if (step_.defines) state_.extents[step_.target] = static_cast<I32>(extent);
    stop_unless(extent >= 0 && extent < abi::most_block_items &&
                extent == state_.extents[step_.target]);
  }

  /// The same for a domain whose whole columns the blocks divide.
  SERRATE_INLINE void settle(Index first, Index extent) const {
    settle(extent);
    if (team_.rank() != 0) return;
    if (step_.defines) state_.firsts[step_.target] = first;
    stop_unless(first == state_.firsts[step_.target] && first >= 0 &&
                extent <= step_.limit - first);
  }

  SERRATE_INLINE void dispatch() const {
    switch (step_.action) {
      case Action::none: return;
      case Action::rebase: return with_integers([&](const auto* from) { rebase(from); });
      case Action::bound: return with_integers([&](const auto* from) { bound(from); });
      case Action::combine: return combine();
      case Action::scan:
        return with_integers([&](const auto* counts) {
          settle(offsets_from_counts(team_, counts, items(), as<I32>(c_), &state_.carry));
        });
      case Action::selection:
        return settle(select_flags(team_, a_.address, items(), as<std::uint64_t>(b_), as<Index>(c_),
                                   &state_.carry));
      case Action::selected:
        return list_selected(team_, as<std::uint64_t>(a_), as<Index>(b_), items(), as<I32>(c_));
      case Action::expand: return stop_unless(expand_lists(team_, lists(), as<I32>(c_)));
      case Action::fold:
        return with_fold(step_.fold, step_.lane,
                         [&]<Fold f, class T>(std::integral_constant<Fold, f>, T) {
                           stop_unless(fold_lists<f>(team_, lists(), as<const T>(a_), c_.address));
                         });
      case Action::sort:
        return with_ordered_lane(step_.lane, [&]<class T>(T) {
          stop_unless(sort_lists(team_, lists(), as<const T>(a_), as<I32>(c_)));
        });
      case Action::largest: return with_integers([&](const auto* values) { largest(values); });
      case Action::tally: return with_integers([&](const auto* bins) { tally(bins); });
      case Action::append: return append();
    }
  }

  template <class T>
  SERRATE_INLINE void rebase(const T* from) const {
    const Index first = state_.firsts[step_.target];
    const Index last = state_.extents[step_.target] - 1;
    auto* to = as<I32>(c_);
    Index signs = 0;
    share(team_, items(), [&](int i) {
      const Index position = apply<Op::subtract>(Index{from[i]}, first);
      signs |= position | apply<Op::subtract>(last, position);
      to[i] = static_cast<I32>(position);
    });
    stop_unless(signs >= 0);
  }

  // Offsets may still await their check, and the other actions rely on their order.
  template <class T>
  SERRATE_INLINE void bound(const T* from) const {
    const int lists = items() - 1;
    const Index first = from[0];
    auto* to = as<I32>(c_);
    Index signs = 0;
    share(team_, lists, [&](int i) {
      const Index stop = from[i + 1];
      signs |= stop | apply<Op::subtract>(stop, Index{from[i]});
      to[i + 1] = static_cast<I32>(apply<Op::subtract>(stop, first));
    });
    if (team_.rank() == 0) to[0] = 0;
    stop_unless(signs >= 0);
    settle(first, apply<Op::subtract>(Index{from[lists]}, first));
  }

  SERRATE_INLINE void combine() const {
    const auto combined = [&](const auto* numbers) {
      return step_.x * numbers[step_.domain] + step_.y * numbers[step_.other];
    };
    if (larger(step_.target, larger(step_.domain, step_.other)) < outputs_.divided_domains) {
      settle(combined(state_.firsts), combined(state_.extents));
    } else {
      settle(combined(state_.extents));
    }
  }

  template <class T>
  SERRATE_INLINE void largest(const T* values) const {
    T most = 0;
    share(team_, items(), [&](int i) { most = larger(most, values[i]); });
    AtomicIndex* result = outputs_.results() + step_.x;
    const auto found = static_cast<AtomicIndex>(most);
    if (!is_shared || found > *result) Kokkos::atomic_fetch_max(result, found);
  }

  template <class Bin>
  SERRATE_INLINE void tally(const Bin* bins) const {
    DigitSum* cells = outputs_.cells + step_.x;
    const Index limit = step_.y;
    // Weights of another domain may be fewer, which a later step finds out.
    if (step_.weighs)
      return weigh(team_, cells, limit, bins, as<double>(b_),
                   smaller(items(), static_cast<int>(b_.value)));
    share(team_, items(), [=](int i) {
      if (bins[i] >= 0 && bins[i] < limit) cells[bins[i]].template increment<is_shared>();
    });
  }

  SERRATE_INLINE void append() const {
    using Word = std::uint64_t;
    const auto words = divide_up<Index>(a_.value * step_.y, sizeof(Word));
    if (team_.rank() == 0) {
      auto* staged = reinterpret_cast<AtomicIndex*>(&outputs_.status->staged);
      state_.carry = static_cast<Index>(
          Kokkos::atomic_fetch_add(staged, static_cast<AtomicIndex>(words * sizeof(Word))));
      outputs_.pieces[step_.x] = {state_.carry, items(), state_.extents[step_.target]};
    }
    team_.barrier();
    // Past the end the blocks only count, and the core then knows how much to give them.
    if (state_.carry + words * Index{sizeof(Word)} > outputs_.staging_bytes) return;
    auto* to = reinterpret_cast<Word*>(outputs_.staging + state_.carry);
    share(team_, words, [=, from = as<const Word>(a_)](Index i) { to[i] = from[i]; });
  }

  const Team& team_;
  const abi::BlockStep& step_;
  BlockState& state_;
  const BlockOutputs& outputs_;
  abi::Operand a_;
  abi::Operand b_;
  abi::Operand c_;
};

}  // namespace serrate::kernels

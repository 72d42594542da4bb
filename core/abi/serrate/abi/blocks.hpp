// A plan through which one team takes a block of rows, from its inputs to its results. Sizes and
// intermediate columns never leave the team.
#pragma once

#include <cstddef>
#include <cstdint>

#include "serrate/abi/launch.hpp"

namespace serrate::abi {

/// No domain has this many items in one block, so positions and their sums fit in 32 bits.
inline constexpr Index most_block_items = Index{1} << 28;

/// An operand that each block fills in.
struct BlockOperand {
  static constexpr std::int16_t none = -1;

  /// Without a domain, the operand itself. Without a buffer, a whole column that blocks divide.
  Operand whole{};
  /// One of the block's own buffers.
  std::int16_t buffer = none;
  /// The column's length is `(extent >> shift) + extra`, for this domain's extent in the block.
  std::int16_t domain = none;
  std::uint8_t shift = 0;
  std::uint8_t extra = 0;
  std::uint8_t item_bytes = 0;
  /// Whether the step writes the buffer, and so has to make room in it.
  bool is_written = false;
  /// The items to skip.
  std::int32_t first = 0;
};

/// A program over one domain, and then an action on columns in memory. `a`, `b` and `c` are the
/// numbers of operands. Positions are int32, and count from the block's start. Lists are the
/// offsets `b`, or if `x` is not 0 all of that width.
struct BlockStep {
  enum class Action : std::uint8_t {
    none,
    rebase,     // c = the positions a among `target`, which count from the first block's start
    bound,      // the same for offsets, which give the items of `target`
    combine,    // `target` has x items for each of `domain`, and y for each of `other`
    scan,       // c = offsets from the counts a, which give the items of `target`
    selection,  // b, c = the words and totals of the flags a, whose set ones are `target`
    selected,   // c = the positions of the set bits of the words a, whose totals are b
    expand,     // c = each item's list
    fold,       // c = the fold of each list of a
    sort,       // c = the positions that put each list of a in order
    largest,    // raises result number x to the largest of a
    tally,      // counts the bin numbers a below y, from cell x on; with the weights b if `weighs`
    append,     // stages the y-byte items of a as piece x, and notes the extent of `target`
  };
  /// Those of the program, and three for the action.
  static constexpr int max_operands = Program::max_operands + 3;

  Action action = Action::none;
  Fold fold = Fold::sum;
  /// The type of `a`.
  Lane lane = Lane::i32;
  bool weighs = false;
  /// Whether the step gives `target` its extent. Otherwise the step only checks the extent.
  bool defines = false;
  /// The program runs over the extent of `domain`, and this many more.
  std::uint8_t extra = 0;
  std::uint8_t a = 0;
  std::uint8_t b = 0;
  std::uint8_t c = 0;
  std::int16_t domain = 0;
  std::int16_t target = 0;
  std::int16_t other = 0;
  std::int16_t instructions = 0;
  std::int16_t operands = 0;
  std::int32_t first_instruction = 0;
  std::int32_t first_operand = 0;
  Index x = 0;
  Index y = 0;
  /// The length of the whole columns of `target`, if it has any.
  Index limit = INT64_MAX;
};

/// What the teams of one launch share. The results follow it: each domain's extent over all the
/// blocks, and then those of `largest`.
struct BlockStatus {
  /// Why the blocks were given up; the core then tries again, or evaluates whole columns.
  enum Obstacle : std::uint32_t {
    full_arena = 1,
    uneven = 2,  // A list is too long for one thread, or two domains' extents disagree.
  };

  Index next_block = 0;
  /// The lowest position, in some block, at which a check has failed.
  Index fault = INT64_MAX;
  std::int32_t has_fault = 0;
  std::uint32_t obstacles = 0;
  /// The bytes of an arena that the blocks took: the most, and all told.
  Index most_used = 0;
  Index used = 0;
  /// The bytes of staging memory that the blocks asked for, which may be more than there are.
  Index staged = 0;
};

/// One block's share of an appended column.
struct BlockPiece {
  Index offset;
  std::int32_t items;
  std::int32_t target_items;
};

/// One block's share of a column, on its way to its place.
struct Assembly {
  const void* from;
  void* to;
  Index items;
  /// The bytes of an item, or 0 for int32 that become int64 and gain `base`.
  Index item_bytes;
  Index base;
};

}  // namespace serrate::abi

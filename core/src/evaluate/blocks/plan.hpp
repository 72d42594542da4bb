// A compiled plan for blocks of rows. It holds no node, and no length or real constant of the graph
// that it was made for, so it serves every graph of that shape.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "evaluate/blocks/row_graph.hpp"
#include "serrate/abi/blocks.hpp"

namespace serrate::detail {

struct BlockPlan {
  /// A whole column, a number or a table that operands refer to.
  struct Input {
    RowInput::Use use;
    Reference original;
    int domain;
    /// A host table's entries.
    std::vector<std::int32_t> entries{};
  };

  struct Output {
    RowSink::Kind kind;
    Reference original;
    /// By the kind: the number of a result, the first cell, or the number of a piece.
    Index number = 0;
    /// For a column.
    int domain = 0;
    bool is_in_place = false;
    /// Whether the blocks hold an int64 column as int32, and whether that is of positions.
    bool is_narrow = false;
    bool has_positions = false;
  };

  /// An operand that stands for an input, or for an output that is written in place.
  struct Binding {
    std::size_t operand;
    bool is_output;
    std::size_t number;
  };

  /// What earlier runs have shown. It changes how long a run takes, and never a result.
  struct Experience {
    /// The bytes of arena for each row: in the mean block, and in the fullest.
    double mean_bytes = 0;
    double most_bytes = 0;
    double staged_bytes = 0;
    /// How often a full arena is still blamed on the first guess, and not on one uneven block.
    int guesses = 2;
    /// The runs that are still to be left out, since the last was given up.
    int pause = 0;
  };

  /// None, if blocks are not worth it.
  std::vector<abi::BlockStep> steps{};
  std::vector<abi::Instruction> instructions{};
  std::vector<abi::BlockOperand> operands{};
  std::vector<Input> inputs{};
  std::vector<Output> outputs{};
  std::vector<Binding> bindings{};
  /// The counts in `abi::Blocks`; the rest of it is each run's.
  abi::Blocks counts{};
  int results = 0;
  /// See `RowGraph`.
  Reference measure{};
  std::vector<std::size_t> faults{};
  std::vector<std::size_t> structure{};
  /// The steps and the nodes that each computes, for `explain`.
  std::string text{};

  Experience experience{};
};

}  // namespace serrate::detail

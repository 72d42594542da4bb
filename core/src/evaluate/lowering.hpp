// Turns fused expressions into straight-line code in which every value is assigned once.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "graph/node.hpp"

namespace serrate::detail {

/// A constant, or an instruction whose inputs are the numbers of earlier steps.
struct Step {
  static constexpr int none = -1;

  abi::Op op = abi::Op::load;
  abi::Lane lane = abi::Lane::i64;
  /// The type of the result, if there is one.
  std::optional<abi::Lane> gives{};
  DType storage = DType::int64;
  int a = none;
  int b = none;
  int c = none;
  std::optional<abi::Operand> operand{};
  bool is_constant = false;
};

/// What a program does with one expression.
struct Root {
  NodePtr value;
  /// `store`, `stage`, `scatter` or `check`.
  abi::Op sink;
  abi::Operand operand{};
  /// For a scatter.
  NodePtr positions{};
};

/// Every primitive and size that the roots reach must have been evaluated. An expression under a
/// gather is computed at the gathered positions, so unused items are never computed.
class Lowering {
 public:
  /// False if the program would have too many instructions.
  bool add(const Root& root);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  /// A node that was inlined, and how many instructions its expression took.
  struct Inlined {
    NodePtr node;
    int instructions;
  };
  [[nodiscard]] const std::vector<Inlined>& inlined() const { return inlined_; }
  [[nodiscard]] int instructions() const { return instructions_; }

 private:
  /// `offset` past the item's own position, past 0, or past the value of a step.
  struct Position {
    static constexpr int own = -1;
    static constexpr int fixed = -2;
    int base;
    Index offset;
  };

  int lower(const NodePtr& node, Position at);
  int lower_expression(const Node& node, Position at);
  int lower_compute(const Node& node, Position at);
  int load(const Buffer& buffer, Position at);
  int position(Position at);
  int constant(Index bits, abi::Lane lane);
  /// A value in its node's own lane. Positions stay in 32 bits until arithmetic needs them.
  int lower_exact(const NodePtr& node, Position at);
  int in_lane(int step, abi::Lane lane);
  /// Fills a slot with a constant, just before the one instruction that will read it.
  int in_slot(int step);
  int emit(Step step);

  [[nodiscard]] bool is_too_long() const { return instructions_ > abi::Program::max_instructions; }

  std::vector<Step> steps_;
  std::vector<Inlined> inlined_;
  std::map<std::tuple<const Node*, int, Index>, int> lowered_;
  std::map<std::pair<int, abi::Lane>, int> converted_;
  int instructions_ = 0;
};

}  // namespace serrate::detail

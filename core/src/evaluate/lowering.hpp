// Turns fused expressions into steps.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "evaluate/placement.hpp"
#include "evaluate/steps.hpp"

namespace serrate::detail {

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
///
/// An int64 takes the `i32` lane, at half the cost, where its bounds show that it fits. So does a
/// position in fewer than 2^31 items, since the low half of a sum or product follows from those of
/// its terms, and a position outside the items gives a value without meaning anyway.
class Lowering {
 public:
  /// The kernel gives the program the values of the `guide`, if there is one.
  explicit Lowering(Placement& placement, const Node* guide = nullptr)
      : placement_(&placement), guide_(guide) {}

  /// False if the program would have too many instructions, or needs another item's guide.
  bool add(const Root& root);

  /// Stores a column in four bytes an item wherever that is enough: for an int64 whose bounds fit,
  /// or that `is_position`. `place(held)` gives the memory. False as for `add`.
  bool keep(const NodePtr& node, bool is_position,
            const std::function<abi::Operand(Placement::Held)>& place);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_.all(); }

  /// A node that was inlined, and how many instructions its expression took.
  struct Inlined {
    NodePtr node;
    int instructions;
  };
  [[nodiscard]] const std::vector<Inlined>& inlined() const { return inlined_; }
  /// For a program that does not fit: the inlined node, among those that `may_be_cut`, which would
  /// best be computed first; or null.
  [[nodiscard]] NodePtr best_part(const std::function<bool(const NodePtr&)>& may_be_cut) const;
  [[nodiscard]] int instructions() const { return steps_.instructions(); }

 private:
  /// `offset` past the item's own position, past 0, or past the value of a step.
  struct Position {
    static constexpr int own = -1;
    static constexpr int fixed = -2;
    int base;
    Index offset;

    bool operator==(const Position&) const = default;
  };
  /// How much of an int64 its reader needs.
  enum class Need : std::uint8_t { whole, low_half };
  struct Use {
    const Node* node;
    Position at;
    Need need;

    bool operator==(const Use&) const = default;
  };
  struct UseHash {
    std::size_t operator()(const Use& use) const noexcept {
      return (use.node->id * 251 + use.at.base) * 251 + use.at.offset;
    }
  };

  int lower(const NodePtr& node, Position at, Need need = Need::whole);
  /// A value in its node's own lane.
  int lower_exact(const NodePtr& node, Position at);
  /// A position among at most `items`.
  int lower_index(const NodePtr& node, Position at, Index items);
  int lower_expression(const Node& node, Position at, Need need);
  int lower_compute(const Node& node, Position at, Need need);
  int lower_conversion(const Node& node, Position at);
  int lower_rank(const Node& node, Position at);
  int lower_selection(const Node& node, Position at, Need need);
  int lower_short_fold(const Node& node, Position at, Need need);
  int lower_parameter(const Node& node, abi::Operand operand);
  int load(const Node& node, Placement::Held held, Position at, Need need);
  int lower_guide(Position at);
  int position(Position at, Need need);
  /// An instruction on two int64, in the narrowest lane that gives what is needed.
  int on_integers(abi::Op op, int a, int b, Need need);

  [[nodiscard]] bool is_narrow(int step) const { return steps_[step].gives == abi::Lane::i32; }
  [[nodiscard]] bool is_too_long() const { return instructions() > abi::Program::max_instructions; }

  Placement* placement_;
  const Node* guide_;
  bool strays_from_guide_ = false;
  Steps steps_;
  /// No item's own position reaches this.
  Index items_ = INT64_MAX;
  std::vector<Inlined> inlined_;
  std::unordered_map<Use, int, UseHash> lowered_{256};
};

}  // namespace serrate::detail

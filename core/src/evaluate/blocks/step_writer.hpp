// Writes the steps of a block plan, and knows where each column of a block lies.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "evaluate/blocks/plan.hpp"
#include "evaluate/lowering.hpp"

namespace serrate::detail {

class StepWriter final : public Placement {
 public:
  /// A column in a block's memory.
  struct Place {
    Held held;
    abi::BlockOperand operand;
    /// The number of the plan's input, or with `is_output` of its output; -1 for a buffer.
    int whole = -1;
    bool is_output = false;
    /// Each column has a buffer of its own, until `finish`.
    int buffer = -1;
  };

  StepWriter(const RowGraph& graph, const abi::Traits& traits);

  [[nodiscard]] BlockPlan& plan() { return plan_; }
  /// Numbers a domain when it is first asked for. The rows are 0, and divided domains come first.
  std::int16_t number_of(Index key);

  [[nodiscard]] std::optional<Held> held(const Node& node) const override;
  abi::Operand from(const Node& node, Index first) override;
  Bits selection(const Node& node) override;
  [[nodiscard]] Index most_items(const Node& node) const override;
  std::optional<abi::Operand> parameter(const Node& node) override;

  /// Where a held node lies.
  Place place_of(const Node& node);
  /// The same for an input, before any step has changed its numbering.
  Place place_of_input(const Node& node);
  /// A buffer for a column of the node's domain.
  Place new_buffer(const Node& node, Held held);
  /// The words, or else the totals, of a selection.
  Place bits_of(const Node& selection, bool words);
  /// From the next step on, programs load the node from there.
  void hold(const Node& node, const Place& place) { places_.insert_or_assign(&node, place); }

  /// Stands for a place in a program that is being lowered.
  abi::Operand refer(const Place& place, bool is_written, Index first = 0);

  /// Assembles the program of the next step. False if it does not fit.
  bool begin(const Lowering& lowering);
  /// The number of a place among the operands of the step that has begun.
  std::uint8_t operand(const Place& place, bool is_written);
  void end(abi::BlockStep step);

  /// Lets buffers whose lives do not overlap share their room. No steps, if there is too much.
  BlockPlan finish() &&;

 private:
  struct Use {
    Place place;
    bool is_written;
  };

  void add_operand(const Use& use);
  void share_buffers();

  const RowGraph* graph_;
  const abi::Traits* traits_;
  BlockPlan plan_;
  std::map<Index, std::int16_t> domains_;
  std::unordered_map<const Node*, Place> places_;
  std::unordered_map<const Node*, int> inputs_;
  std::set<int> inputs_read_;
  /// What the references of the current program stand for.
  std::vector<Use> uses_;
  /// The buffer of each of the plan's operands, before buffers share their rooms; or -1.
  std::vector<int> buffers_;
  int buffer_count_ = 0;
  std::size_t first_instruction_ = 0;
  std::size_t first_operand_ = 0;
};

}  // namespace serrate::detail

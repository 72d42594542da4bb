// Cuts expressions of one length into programs that each fit the interpreter.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "evaluate/tasks.hpp"

namespace serrate::detail {

/// Fills a program with nodes, depth first, until its instructions, operands or slots would run
/// out. A value that a later program needs is then stored, unless computing it again is cheaper.
class Packer {
 public:
  /// Must give each of a program's outputs a buffer.
  using Emit = std::function<void(std::span<const NodePtr> outputs)>;

  Packer(Tasks& tasks, int slots, Emit emit)
      : tasks_(&tasks), max_slots_(slots), emit_(std::move(emit)) {}

  /// Places a node, after the aligned inputs that are not in memory.
  void add(const NodePtr& root);

  /// Ends the current program.
  void close();

 private:
  /// What a program takes of the interpreter's limits.
  struct Demand {
    int instructions = 0;
    int operands = 0;
    /// The values that would have to be stored if the program ended here.
    int outputs = 0;
  };

  [[nodiscard]] bool is_present(const Node& node) const {
    return (*tasks_)[node].program == program_;
  }
  [[nodiscard]] const NodePtr* missing_input(const Node& node) const;
  [[nodiscard]] Demand demand_with(const Node& node) const;
  /// Counts the slots that `node` keeps busy, and gives the most that are busy at once.
  int reserve_slots(const Node& node);
  void place(const NodePtr& node, const Demand& demand);
  [[nodiscard]] Index cost_again(const Node& node) const;

  Tasks* tasks_;
  int max_slots_;
  Emit emit_;
  int program_ = 0;
  std::vector<NodePtr> placed_;
  /// The slots in use at each placed node.
  std::vector<int> busy_;
  Demand demand_;
  bool has_new_work_ = false;
};

}  // namespace serrate::detail

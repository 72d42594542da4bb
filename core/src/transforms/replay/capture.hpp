// A recording that knows which of its nodes depend on a function's arguments.
#pragma once

#include <unordered_set>
#include <vector>

#include "array/array_state.hpp"
#include "graph/recording.hpp"

namespace serrate::detail {

class Capture final : public Recording {
 public:
  /// Gives the stand-ins for the arguments' parts, before the function is called.
  void start(std::span<const Column> parts);

  [[nodiscard]] bool varies(const Node& node);

  [[nodiscard]] const std::vector<Check>& checks() const { return checks_; }
  /// The operands that came from outside the function.
  [[nodiscard]] const std::vector<ArrayPtr>& constants() const { return constants_; }
  /// Whether it met an array that had failed, whose graph is no longer what the function built.
  [[nodiscard]] bool is_spoiled() const;

  const char* objection(const Column& column, Exit exit) override;
  void note_check(const Check& check) override { checks_.push_back(check); }
  void note_operand(const ArrayPtr& array) override;
  void note_result(const ArrayPtr& array) override { seen_.insert(array); }

 private:
  [[nodiscard]] bool is_known_to_vary(const NodePtr& node) const;

  std::unordered_set<const Node*> parts_;
  std::vector<bool> varies_;
  std::vector<Check> checks_;
  std::vector<ArrayPtr> constants_;
  std::unordered_set<ArrayPtr> seen_;
};

}  // namespace serrate::detail

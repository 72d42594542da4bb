// A recording that knows which of its nodes carry a gradient.
#pragma once

#include <vector>

#include "graph/recording.hpp"

namespace serrate::detail {

class Tape final : public Recording {
 public:
  /// How a node depends on the variables.
  struct Flow {
    bool has_gradient = false;
    bool is_variable = false;
    /// Set if it depends on them in a way that has no gradient: the node at fault.
    const Node* obstacle = nullptr;
  };

  /// A stand-in for the column, with respect to which gradients are taken.
  Column add_variable(const Column& column);

  /// The same values, through which no gradient flows.
  static Column frozen(const Column& column);

  [[nodiscard]] Flow flow_of(const Node& node);

  /// @throws NotImplementedError naming the operation that made `obstacle`.
  [[noreturn]] void refuse(const Node& obstacle) const;

  const char* objection(const Column& column, Exit exit) override;

 private:
  void catch_up();
  [[nodiscard]] Flow known_flow(const Node& node) const;
  [[nodiscard]] Flow derive_flow(const Entry& entry) const;

  std::vector<Flow> flows_;
  std::uint64_t first_variable_ = UINT64_MAX;
};

}  // namespace serrate::detail

// What a captured function did, in a form that can be done again on other arguments.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "transforms/replay/capture.hpp"

namespace serrate::detail {

/// Immutable. It holds only the nodes that vary: the others are shared by all replays.
class Script : public std::enable_shared_from_this<Script> {
 public:
  /// `parts` are the stand-ins for the arguments, and `results` have no deferred selections.
  Script(Capture& capture, std::span<const Column> parts, std::span<const Layout> results);

  /// The operands that a replay depends on besides its arguments.
  [[nodiscard]] const std::vector<ArrayPtr>& constants() const { return constants_; }

  /// Builds the results from new parts, and adds the checks to the current operation.
  [[nodiscard]] std::vector<Layout> replay(const std::vector<Column>& parts) const;

 private:
  static constexpr std::size_t none = Recording::none;

  /// A value of the replay, by its number, or else a node that does not vary.
  struct Source {
    std::size_t number = none;
    NodePtr fixed{};
  };

  struct Step {
    NodeSpec spec;
    Origin origin;
    Source size;
    Source start;
    std::vector<Source> inputs;
    std::shared_ptr<const void> payload;
  };

  class Values;
  class ReplayProbe;

  [[nodiscard]] Source source_of(const NodePtr& node) const;

  std::vector<Step> steps_;
  /// The number of each node that varies, by its id. The parts come first, and then the steps.
  std::unordered_map<std::uint64_t, std::size_t> numbers_;
  std::vector<Check> checks_;
  std::vector<Layout> results_;
  std::vector<ArrayPtr> constants_;
};

}  // namespace serrate::detail

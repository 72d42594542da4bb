// Launching many independent jobs at once, from a table in the device's memory.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "evaluate/evaluator.hpp"

namespace serrate::detail {

/// The results of nodes that `fold` has made, whose values are in memory.
std::vector<Buffer> run_folds(Evaluator& evaluator, std::span<const Node* const> nodes);

/// The same for `column_sums`.
std::vector<Buffer> run_column_sums(Evaluator& evaluator, std::span<const Node* const> nodes);

/// Collects small maps until one needs the result of another.
class MapQueue {
 public:
  explicit MapQueue(Evaluator& evaluator) : evaluator_(&evaluator) {}
  MapQueue(const MapQueue&) = delete;
  MapQueue& operator=(const MapQueue&) = delete;
  /// Takes back the buffers of maps that an exception has kept from running.
  ~MapQueue();

  using Compile = std::function<std::optional<abi::Program>(std::span<const Root> stores)>;

  /// Gives the nodes, which have one length, buffers that later maps of this queue may read.
  /// Nothing else may use the evaluator until `flush`. False, if they have no program.
  bool add(std::span<const NodePtr> nodes, const Compile& compile);

  void flush();

 private:
  [[nodiscard]] bool reads_a_result(const abi::Program& program) const;

  Evaluator* evaluator_;
  std::vector<abi::MapBatch::Entry> entries_;
  abi::MapBatch batch_;
  /// They keep their inputs until the launch, so that no result is given an input's memory.
  std::vector<NodePtr> results_;
  /// The end of each result's memory, by its start.
  std::map<const void*, const void*> written_;
};

}  // namespace serrate::detail

// An account of what was fused into which launch.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "graph/print.hpp"

namespace serrate::detail {

class Journal {
 public:
  explicit Journal(bool shows_graph) : shows_graph_(shows_graph) {}

  /// Whether the text shows the graph before the passes, and the nodes of each launch.
  [[nodiscard]] bool shows_graph() const { return shows_graph_; }
  /// Notes the graph of a request, with each node after its inputs.
  void add_graph(std::span<const Node* const> nodes);
  /// Adds lines under the next launch.
  void attach(const std::string& lines) { attached_ += lines; }

  /// Notes that the next launch computes `node`, with all under it that is not in memory.
  void include(const Node& node);

  /// Notes a launch for `node`.
  void add(const Node& node, const abi::Launch& job);
  /// The same for one that is no job of the backend's.
  void add(const Node& node, const std::string& job);

  /// A numbered line for each launch, and under it the operations that it does work for.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  bool shows_graph_;
  Printer printer_;
  std::string attached_;
  std::map<std::uint64_t, std::string> included_;
  /// By their sequence numbers, and since a replay has only one, by line and name.
  std::map<std::tuple<std::uint64_t, Index, std::string_view>, Origin> operations_;
  int launches_ = 0;
  std::string text_;
};

}  // namespace serrate::detail

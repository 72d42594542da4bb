// The graph as text, in static single assignment form.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "graph/node.hpp"

namespace serrate::detail {

/// Names nodes and domains in the order in which it meets them:
///
///     %4 = gather %1 %3 : float32[selection1]
///
/// A printer reads the nodes' inputs, so only their stream's worker may use one.
class Printer {
 public:
  /// Each node's name starts with `%` and the prefix.
  explicit Printer(std::string prefix = {}) : prefix_(std::move(prefix)) {}

  /// Names the domain that a node defines, if any, even before the node has its line.
  void name_domain_of(const Node& node);
  /// A line for `node`, after one for each node under it that has had none.
  std::string lines_for(const Node& node, std::string_view indent);
  /// The name of a node that has had its line, or else an empty string.
  [[nodiscard]] std::string name_of(const Node& node) const;

 private:
  std::string line_for(const Node& node);
  void name_domain(Index key, const char* kind);
  std::string domain_of(const Node& node);

  std::string prefix_;
  std::unordered_map<std::uint64_t, std::size_t> numbers_;
  std::map<Index, std::string> domains_;
};

}  // namespace serrate::detail

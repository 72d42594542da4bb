// An account of what was fused into which launch.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "graph/node.hpp"

namespace serrate::detail {

class Journal {
 public:
  /// Notes that the next launch computes `node`, with all under it that is not in memory.
  void include(const Node& node);

  /// Notes a launch for `node`.
  void add(const Node& node, const abi::Launch& job);
  /// The same for one that is no job of the backend's.
  void add(const Node& node, const std::string& job);

  /// A numbered line for each launch, and under it the operations that it does work for.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::set<std::uint64_t> included_;
  /// By their sequence numbers.
  std::map<std::uint64_t, Origin> operations_;
  int launches_ = 0;
  std::string text_;
};

}  // namespace serrate::detail

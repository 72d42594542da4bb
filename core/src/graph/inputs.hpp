// The inputs of a node. Most nodes have so few that they need no allocation.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "graph/size.hpp"

namespace serrate::detail {

class NodeInputs {
 public:
  explicit NodeInputs(std::span<const NodePtr> given) {
    if (given.size() > few_.size()) {
      many_ = std::make_unique<std::vector<NodePtr>>(given.begin(), given.end());
      all_ = *many_;
    } else {
      std::ranges::copy(given, few_.begin());
      all_ = std::span(few_).first(given.size());
    }
  }
  NodeInputs(const NodeInputs&) = delete;
  NodeInputs& operator=(const NodeInputs&) = delete;
  ~NodeInputs() = default;

  [[nodiscard]] const NodePtr* begin() const { return all_.data(); }
  [[nodiscard]] const NodePtr* end() const { return all_.data() + all_.size(); }
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] bool empty() const { return all_.empty(); }
  [[nodiscard]] const NodePtr& operator[](std::size_t number) const { return all_[number]; }
  [[nodiscard]] const NodePtr& back() const { return all_.back(); }

  void clear() {
    for (NodePtr& input : std::exchange(all_, {})) input.reset();
    many_.reset();
  }

 private:
  std::span<NodePtr> all_;
  std::array<NodePtr, 3> few_;
  std::unique_ptr<std::vector<NodePtr>> many_;
};

}  // namespace serrate::detail

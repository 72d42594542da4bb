#include "graph/recording.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "serrate/error.hpp"

namespace serrate::detail {
namespace {

/// Has no destructor, since a thread's other destructors may still call operations.
struct Stack {
  std::array<Recording*, 16> recordings;
  std::size_t size;
};

thread_local constinit Stack stack{};

}  // namespace

Recording::Recording() : numbers_(1024, none) {
  if (stack.size == stack.recordings.size()) {
    raise({.cause = "plans and gradients are nested more than 16 deep"});
  }
  stack.recordings.at(stack.size++) = this;
}

std::span<Recording* const> Recording::active() { return {stack.recordings.data(), stack.size}; }

void Recording::stop() {
  Recording** const first = stack.recordings.data();
  stack.size = std::remove(first, first + stack.size, this) - first;
}

std::size_t Recording::slot_of(const Node& node) const {
  for (std::size_t slot = node.id * 0x9e3779b97f4a7c15 >> 32U;; ++slot) {
    slot &= numbers_.size() - 1;
    if (numbers_[slot] == none || entries_[numbers_[slot]].node.get() == &node) return slot;
  }
}

std::size_t Recording::find(const Node& node) const { return numbers_[slot_of(node)]; }

void Recording::add(const NodePtr& node, std::span<const NodePtr> inputs,
                    std::shared_ptr<const void> payload) {
  std::size_t& number = numbers_[slot_of(*node)];
  if (number != none) return;
  entries_.push_back({node, std::move(payload), inputs_.size(), inputs.size()});
  inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
  number = entries_.size() - 1;
  if (2 * entries_.size() < numbers_.size()) return;
  numbers_.assign(4 * numbers_.size(), none);
  for (std::size_t i = 0; i < entries_.size(); ++i) numbers_[slot_of(*entries_[i].node)] = i;
}

Column stand_in(const Column& column, const Size& size, Node::Mark mark) {
  return Column(make_unique_node({.kind = Node::Kind::shift,
                                  .dtype = column.dtype(),
                                  .uniform = column.is_uniform(),
                                  .mark = mark,
                                  .size = size},
                                 {column.node()}));
}

}  // namespace serrate::detail

#include "evaluate/survey.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "graph/stretch.hpp"
#include "support/recycler.hpp"

namespace serrate::detail {

namespace {

using Kind = Node::Kind;

constexpr std::size_t program = abi::Program::max_instructions;

template <class... Bytes>
std::uint64_t packed(Bytes... bytes) {
  static_assert(sizeof...(bytes) <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  ((word = word << 8U | static_cast<std::uint8_t>(bytes)), ...);
  return word;
}

}  // namespace

// Without recursion, since a backward pass or a replay may be of any depth.
Survey::Survey(std::span<const Column> columns, std::uint64_t walk) {
  struct Open {
    const NodePtr* node;
    bool is_expanded;
  };
  std::vector<Open> open;
  for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
    if (!column->node()->resolved) open.push_back({&column->node(), false});
  }
  while (!open.empty()) {
    const auto [handle, is_expanded] = open.back();
    Node& node = **handle;
    if (is_expanded) {
      node.place = nodes_.size();
      nodes_.push_back(&node);
      handles_.push_back(handle);
      if (node.kind == Kind::size) open_sizes_.push_back(node.place);
    }
    if (is_expanded || std::exchange(node.visited, walk) == walk) {
      open.pop_back();
      continue;
    }
    open.back().is_expanded = true;
    if (!is_pending(node)) continue;
    // The caller's core has written these nodes last.
    for (const NodePtr& input : node.inputs) prefetch(input.get(), sizeof(Node));
    const auto before = static_cast<Index>(open.size());
    for_each_dependency(node, [&](const NodePtr& input) {
      if (!input->resolved && input->visited != walk) open.push_back({&input, false});
    });
    std::reverse(open.begin() + before, open.end());
  }
}

std::vector<std::uint64_t> Survey::shape() const {
  std::vector<std::uint64_t> words;
  words.reserve(8 * nodes_.size());
  const auto add = [&](auto... values) {
    (words.push_back(static_cast<std::uint64_t>(values)), ...);
  };
  for (const Node* node : nodes_) {
    const Buffer& buffer = node->buffer;
    add(packed(node->kind, node->op, node->dtype, node->uniform, node->primitive, bool(buffer),
               buffer.dtype),
        node->size.resolved(), node->start.resolved(), node->bits,
        buffer ? buffer.size : static_cast<Index>(node->inputs.size()));
    if (!is_pending(*node)) continue;
    for (const NodePtr& input : node->inputs) {
      input->resolved ? add(SIZE_MAX, input->value) : add(input->place);
    }
  }
  return words;
}

std::vector<std::uint64_t> Survey::shape_without_lengths() const {
  std::vector<std::uint64_t> words;
  words.reserve(6 * nodes_.size());
  std::unordered_map<Index, std::uint64_t> domains{{0, 0}};
  const auto number_of = [&](Index key) {
    return key == 0 ? 0 : domains.try_emplace(key, domains.size()).first->second;
  };
  const auto place_of = [](const NodePtr& node) {
    return !node ? SIZE_MAX : node->resolved ? SIZE_MAX - 1 : node->place;
  };
  for (const Node* node : nodes_) {
    const bool is_open = is_pending(*node);
    const Index flags = Index{node->uniform} | Index{node->is_row_local} << 1U |
                        Index{node->domain.is_closed} << 2U | Index{is_open} << 3U |
                        Index{node->size.is(1)} << 4U;
    words.push_back(packed(node->kind, node->primitive, node->op, node->dtype, node->mark, flags,
                           std::min<Index>(node->start.known_or(3), 2)));
    words.push_back(number_of(node->domain.key) << 32U | number_of(node->drift));
    if (!is_open) continue;
    const bool has_form = node->primitive == Primitive::fold ||
                          node->primitive == Primitive::binomials ||
                          node->primitive == Primitive::distances;
    if (has_form) words.push_back(node->bits);
    if (node->primitive == Primitive::tally) words.push_back(node->size.known_or(-1));
    if (!node->uniform && node->kind == Kind::constant && !is_floating(node->dtype))
      words.push_back(node->bits);
    words.insert(words.end(), {place_of(node->size.node()), node->inputs.size()});
    // Other integer constants are lengths, or belong to work that blocks leave alone.
    const bool builds_in = node->is_row_local && !node->uniform;
    for (const NodePtr& input : std::span(node->inputs)) {
      words.push_back(place_of(input));
      const bool is_total =
          input->uniform && (node->mark == Node::Mark::offsets || is_stretching(*node));
      if (builds_in && !is_total && input->kind == Kind::constant && !is_floating(input->dtype))
        words.push_back(input->bits);
    }
  }
  return words;
}

bool Survey::is_huge() const { return nodes_.size() > 6 * program; }

std::vector<Size> Survey::open_sizes() const {
  std::vector<Size> sizes;
  for (const std::size_t place : open_sizes_) sizes.emplace_back(handle(place));
  return sizes;
}

bool Survey::is_wide(std::span<const Column> results, const abi::Costs& costs) const {
  constexpr std::size_t many_jobs = 6;
  const auto is_small = [&](const Node& node) {
    return node.size.is_resolved() && node.size.resolved() <= costs.small_job;
  };

  std::size_t arithmetic = 0;
  std::size_t jobs = 0;
  for (const Node* node : nodes_) {
    if (!is_pending(*node)) continue;
    arithmetic += std::size_t{node->kind == Kind::compute && is_floating(node->dtype)};
    if (!is_fold_primitive(*node)) continue;
    const Node& values = *node->inputs[0];
    jobs += std::size_t{is_small(values) || values.buffer || values.kind == Kind::primitive};
  }
  if (arithmetic > program || is_huge()) return true;

  std::set<Index> lengths;
  for (const Column& result : results) {
    const Node& node = *result.node();
    if (is_pending(node) && node.kind != Kind::primitive && is_small(node))
      lengths.insert(node.size.resolved());
  }
  return jobs + lengths.size() >= many_jobs;
}

}  // namespace serrate::detail

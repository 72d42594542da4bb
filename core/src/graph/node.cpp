#include "graph/node.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace serrate::detail {
namespace {

std::atomic<std::uint64_t> nodes_made = 0;

thread_local const BuildScope* current_scope = nullptr;

/// The inputs of the nodes that this thread is destroying.
thread_local std::vector<NodePtr>* orphans = nullptr;

constexpr std::size_t max_keyed_inputs = 4;
using Key = std::array<std::uint64_t, 6 + max_keyed_inputs>;

std::uint64_t key_of(const Size& size) {
  return size.is_known() ? static_cast<std::uint64_t>(size.resolved()) : ~size.node()->id;
}

Key key_of(const NodeSpec& spec, const std::vector<NodePtr>& inputs, std::uint64_t stream) {
  const std::array<std::uint8_t, 4> tags{
      static_cast<std::uint8_t>(spec.kind), static_cast<std::uint8_t>(spec.op),
      static_cast<std::uint8_t>(spec.dtype), static_cast<std::uint8_t>(spec.uniform)};
  Key key{std::bit_cast<std::uint32_t>(tags),
          stream,
          key_of(spec.size),
          key_of(spec.start),
          static_cast<std::uint64_t>(spec.bits),
          std::bit_cast<std::uintptr_t>(spec.primitive)};
  std::ranges::transform(inputs, key.end() - max_keyed_inputs, &Node::id);
  return key;
}

/// An open-addressed table of the nodes that one thread has made. Dead entries are dropped when it
/// fills up, so destroying a node, on any thread, never has to find it.
class NodeTable {
 public:
  NodeTable() = default;
  NodeTable(const NodeTable&) = delete;
  NodeTable& operator=(const NodeTable&) = delete;
  ~NodeTable() { destroyed = true; }

  /// Set while the thread ends, when destructors of other objects may still call operations.
  static thread_local bool destroyed;

  std::weak_ptr<Node>& operator[](const Key& key) {
    if (2 * used_ >= entries_.size()) rebuild();
    Entry& entry = find(key);
    if (!std::exchange(entry.used, true)) {
      entry.key = key;
      ++used_;
    }
    return entry.node;
  }

 private:
  struct Entry {
    Key key{};
    std::weak_ptr<Node> node;
    bool used = false;
  };

  Entry& find(const Key& key) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key) hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15;
    for (std::size_t slot = hash >> 32U;; ++slot) {
      Entry& entry = entries_[slot & (entries_.size() - 1)];
      if (!entry.used || entry.key == key) return entry;
    }
  }

  void rebuild() {
    std::erase_if(entries_, [](const Entry& entry) { return entry.node.expired(); });
    used_ = entries_.size();
    const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(4 * used_, 512));
    for (Entry& entry : std::exchange(entries_, std::vector<Entry>(capacity))) {
      find(entry.key) = std::move(entry);
    }
  }

  std::vector<Entry> entries_;
  std::size_t used_ = 0;
};

thread_local bool NodeTable::destroyed = false;

}  // namespace

Node::Node(const NodeSpec& spec, std::vector<NodePtr> operands, const Origin& made_by)
    : NodeSpec(spec), id(++nodes_made), origin(made_by), inputs(std::move(operands)) {}

// Without recursion, since the thread that drops a long chain may have a small stack.
Node::~Node() {
  if (orphans != nullptr) {
    for (NodePtr& input : inputs) orphans->push_back(std::move(input));
    return;
  }
  orphans = &inputs;
  while (!inputs.empty()) {
    const NodePtr last = std::move(inputs.back());
    inputs.pop_back();
  }
  orphans = nullptr;
}

BuildScope::BuildScope(const Origin& origin, std::uint64_t stream)
    : origin_(origin), stream_(stream), outer_(std::exchange(current_scope, this)) {}

BuildScope::~BuildScope() { current_scope = outer_; }

NodePtr make_unique_node(const NodeSpec& spec, std::vector<NodePtr> inputs) {
  Origin origin = current_scope != nullptr ? current_scope->origin_ : Origin();
  // A gather that was deferred belongs to the operation that made its index.
  if (origin.sequence == UINT64_MAX && !inputs.empty()) origin = inputs.back()->origin;
  return std::make_shared<Node>(spec, std::move(inputs), origin);
}

NodePtr make_node(const NodeSpec& spec, std::vector<NodePtr> inputs) {
  if (current_scope == nullptr || inputs.size() > max_keyed_inputs || NodeTable::destroyed) {
    return make_unique_node(spec, std::move(inputs));
  }
  thread_local NodeTable table;
  std::weak_ptr<Node>& known = table[key_of(spec, inputs, current_scope->stream_)];
  NodePtr node = known.lock();
  if (!node || !node->shareable.load(std::memory_order_relaxed)) {
    node = make_unique_node(spec, std::move(inputs));
    known = node;
  }
  return node;
}

}  // namespace serrate::detail

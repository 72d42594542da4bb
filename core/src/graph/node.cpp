#include "graph/node.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "graph/recording.hpp"
#include "support/recycler.hpp"

namespace serrate::detail {
namespace {

std::atomic<std::uint64_t> nodes_made = 0;

thread_local const BuildScope* current_scope = nullptr;

/// How deep this thread is in the destructors of nodes, and the inputs that it has put off.
struct Teardown {
  int depth;
  std::vector<NodePtr>* orphans;
};

thread_local constinit Teardown teardown{};

using InputIds = decltype(Node::input_ids);

std::uint64_t identity_of(const Size& size) {
  return size.node() ? ~size.node()->id : static_cast<std::uint64_t>(size.resolved());
}

/// Never 0.
std::uint64_t hash_of(const NodeSpec& spec, const InputIds& ids) {
  auto hash = static_cast<std::uint64_t>(spec.mark) << 40U |
              static_cast<std::uint64_t>(spec.primitive) << 32U |
              static_cast<std::uint64_t>(spec.kind) << 24U |
              static_cast<std::uint64_t>(spec.op) << 16U | std::uint64_t{spec.uniform} << 8U |
              static_cast<std::uint64_t>(spec.dtype);
  const auto mix = [&](std::uint64_t word) {
    hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15;
  };
  mix(identity_of(spec.size));
  mix(identity_of(spec.start));
  mix(static_cast<std::uint64_t>(spec.bits));
  for (const std::uint64_t id : ids) mix(id);
  return hash | 1U;
}

bool is_same(const NodeSpec& a, const NodeSpec& b) {
  return a.kind == b.kind && a.op == b.op && a.dtype == b.dtype && a.uniform == b.uniform &&
         a.size.is(b.size) && a.start.is(b.start) && a.bits == b.bits &&
         a.primitive == b.primitive && a.mark == b.mark;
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

  /// The shareable node with this spec and these inputs; `make` gives one if there is none.
  template <class Make>
  NodePtr find_or_add(const NodeSpec& spec, const InputIds& ids, const Make& make) {
    if (2 * used_ >= entries_.size()) rebuild();
    const std::uint64_t hash = hash_of(spec, ids);
    NodePtr node;
    Entry& entry = probe(hash, [&](const Entry& other) {
      if (other.hash != hash) return false;
      node = other.node.lock();
      // A dead node's entry is taken over, so one that is made again and again has only one.
      if (!node || (node->input_ids == ids && is_same(*node, spec))) return true;
      node = nullptr;
      return false;
    });
    if (node && node->shareable.load(std::memory_order_relaxed)) return node;
    node = make();
    node->input_ids = ids;
    used_ += std::size_t{entry.hash == 0};
    entry = {hash, node};
    return node;
  }

 private:
  struct Entry {
    std::uint64_t hash = 0;
    std::weak_ptr<Node> node;
  };

  /// The first entry for `hash` that is unused or that `matches`.
  template <class Matches>
  Entry& probe(std::uint64_t hash, const Matches& matches) {
    for (std::size_t slot = hash >> 32U;; ++slot) {
      Entry& entry = entries_[slot & (entries_.size() - 1)];
      if (entry.hash == 0 || matches(entry)) return entry;
    }
  }

  void rebuild() {
    std::erase_if(entries_, [](const Entry& entry) { return entry.node.expired(); });
    used_ = entries_.size();
    const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(4 * used_, 1024));
    for (Entry& entry : std::exchange(entries_, std::vector<Entry>(capacity))) {
      probe(entry.hash, [](const Entry&) { return false; }) = std::move(entry);
    }
  }

  std::vector<Entry> entries_;
  std::size_t used_ = 0;
};

thread_local bool NodeTable::destroyed = false;

bool is_or_follows_jagged(const Node& node) {
  bool found = node.primitive == Primitive::source || node.primitive == Primitive::source_size ||
               (node.kind == Node::Kind::primitive && node.primitive != Primitive::column_sums &&
                !node.inputs.empty() && !node.inputs.back()->uniform);
  for_each_dependency(node, [&](const NodePtr& input) { found = found || input->follows_jagged; });
  return found;
}

}  // namespace

Node::Node(const NodeSpec& spec, std::span<const NodePtr> operands, const Origin& made_by)
    : NodeSpec(spec),
      NodeState{NodeInputs(operands)},
      id(++nodes_made),
      origin(made_by),
      follows_jagged(is_or_follows_jagged(*this)) {
  static_cast<Locality&>(*this) = derive_locality(spec, inputs, id);
}

// The recursion is bounded, since the thread that drops a long chain may have a small stack.
Node::~Node() {
  if (inputs.empty()) return;
  constexpr int deepest = 16;
  Teardown& own = teardown;
  if (own.depth == deepest) {
    own.orphans->insert(own.orphans->end(), inputs.begin(), inputs.end());
    return;
  }
  std::vector<NodePtr> orphans;
  if (own.depth++ == 0) own.orphans = &orphans;
  inputs.clear();
  while (!orphans.empty()) {
    const NodePtr last = std::move(orphans.back());
    orphans.pop_back();
  }
  if (--own.depth == 0) own.orphans = nullptr;
}

BuildScope::BuildScope(const Origin& origin, std::uint64_t stream)
    : origin_(origin), stream_(stream), outer_(std::exchange(current_scope, this)) {}

BuildScope::~BuildScope() {
  current_scope = outer_;
  if (outer_ != nullptr && !keeps_to_rows_) outer_->keeps_to_rows_ = false;
}

struct NodeMaker {
  const BuildScope* scope = current_scope;

  void note(const NodePtr& node, std::span<const NodePtr> inputs,
            const std::shared_ptr<const void>& payload) const {
    if (scope != nullptr && !node->is_row_local) scope->keeps_to_rows_ = false;
    for (Recording* recording : Recording::active()) recording->add(node, inputs, payload);
  }

  [[nodiscard]] NodePtr unique(const NodeSpec& spec, std::span<const NodePtr> inputs) const {
    Origin origin = scope != nullptr ? scope->origin_ : Origin();
    // A gather that was deferred belongs to the operation that made its index.
    if (origin.sequence == UINT64_MAX && !inputs.empty()) origin = inputs.back()->origin;
    return std::allocate_shared<Node>(Recycler<Node>(), spec, inputs, origin);
  }

  [[nodiscard]] NodePtr shared(const NodeSpec& spec, std::span<const NodePtr> inputs) const {
    const auto make = [&] { return unique(spec, inputs); };
    InputIds ids{};
    if (scope == nullptr || inputs.size() >= ids.size() || NodeTable::destroyed) return make();
    std::ranges::transform(inputs, ids.begin(), &Node::id);
    ids.back() = scope->stream_;
    thread_local NodeTable table;
    return table.find_or_add(spec, ids, make);
  }
};

NodePtr make_unique_node(const NodeSpec& spec, std::span<const NodePtr> inputs,
                         std::shared_ptr<const void> payload) {
  const NodeMaker maker;
  NodePtr node = maker.unique(spec, inputs);
  node->payload = std::move(payload);
  maker.note(node, inputs, node->payload);
  return node;
}

NodePtr make_node(const NodeSpec& spec, std::span<const NodePtr> inputs) {
  const NodeMaker maker;
  NodePtr node = maker.shared(spec, inputs);
  // A node that is made again may be with the worker, and its own inputs are then not to be read.
  maker.note(node, inputs, nullptr);
  return node;
}

}  // namespace serrate::detail

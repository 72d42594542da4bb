// The graph of flat, lazy columns into which every operation is translated.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "device/memory.hpp"
#include "graph/domain.hpp"
#include "graph/inputs.hpp"
#include "graph/primitive.hpp"
#include "graph/size.hpp"
#include "serrate/call_site.hpp"

namespace serrate::detail {

class Source;

/// The operation that made a node.
struct Origin {
  const char* name = "";
  CallSite site{};
  /// Counts operations over the whole process.
  std::uint64_t sequence = UINT64_MAX;
};

/// What a node is, apart from its inputs. A spec never changes, and any thread may read it.
struct NodeSpec {
  enum class Kind : std::uint8_t {
    stored,      // born with its buffer
    primitive,   // needs kernels of its own
    constant,    // `bits` at every position
    size,        // a number that the worker computes on the host by `op`, or learns by `primitive`
    iota,        // start + position
    shift,       // inputs[0] at start + position
    fill,        // the uniform inputs[0] at every position
    gather,      // inputs[0] at inputs[1]
    search,      // inputs[1] among the ascending inputs[0]
    rank,        // how many items the selection inputs[0] has before inputs[1]
    short_fold,  // as Primitive::fold, of lists so short and regular that the fold fuses
    compute,     // `op` of the inputs
  };

  /// What the node's maker knows of it, and its inputs do not tell. No mark changes a value.
  enum class Mark : std::uint8_t {
    none,
    within_list,  // a position that stays in its own row, wherever its value matters
    whole_array,  // an iota whose numbers are a user's values
    offsets,      // the bounds of lists; a shift's inputs[1] is the number of their items
    frozen,       // a shift that gradients take to be constant
    mean,         // the float64 sums of some lists, over the lengths of those lists
    softmax,      // what `Softmax::shares` gives
    leading,      // what `Leading::positions` gives
    even_bins,    // what `EvenBins::numbers` gives
  };

  Kind kind;
  Primitive primitive = Primitive::none;
  abi::Op op = abi::Op::load;
  DType dtype = DType::int64;
  /// A single value, of size 1, that combines with a column of any size.
  bool uniform = false;
  Mark mark = Mark::none;
  Size size{};
  Size start{};
  Index bits = 0;
};

/// What the worker of a node's stream knows of the node. No other thread may use this part, apart
/// from the buffer of a stored node.
struct NodeState {
  /// A node lets go of its inputs and payload once it has a buffer or a value.
  NodeInputs inputs;
  /// Whatever else a primitive needs.
  std::shared_ptr<const void> payload{};
  /// Positions may be held as int32, though the node's dtype is int64.
  Buffer buffer{};
  /// The items for which fused kernels have computed this node so far.
  Index computed = 0;
  /// Marks of the planner's walks.
  std::uint64_t visited = 0;
  std::uint64_t costed = 0;
  Index cost = 0;
  std::size_t place = SIZE_MAX;
};

struct Node : NodeSpec, Locality, NodeState {
  Node(const NodeSpec& spec, std::span<const NodePtr> operands, const Origin& made_by);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  const std::uint64_t id;
  const Origin origin;
  /// Whether the node is, or was made from, a source or a primitive on lists of varying length.
  const bool follows_jagged;
  /// Whether an equal expression may be given this node. Values that the user has asked for are
  /// not shared, so asking again computes them again.
  std::atomic<bool> shareable = true;
  /// For hash-consing on the thread that made the node: the ids of its inputs, and last that of its
  /// stream.
  std::array<std::uint64_t, 5> input_ids{};

  /// The value of a size, which the worker publishes by `resolved`.
  Index value = 0;
  std::atomic<bool> resolved = false;

  /// Where a sourced node comes from, for any thread. The payload owns the source.
  std::weak_ptr<Source> source;
};

inline bool is_pending(const Node& node) { return !node.buffer && !node.resolved; }

/// Whether a node is a fold that needs a kernel of its own.
inline bool is_fold_primitive(const Node& node) {
  return node.kind == Node::Kind::primitive && node.primitive == Primitive::fold;
}

/// Calls `visit` with each node that must be known before `node`.
template <class Visit>
void for_each_dependency(const Node& node, const Visit& visit) {
  if (node.size.node()) visit(node.size.node());
  if (node.start.node()) visit(node.start.node());
  for (const NodePtr& input : node.inputs) visit(input);
}

/// While one lasts, this thread's new nodes belong to an operation on a stream.
class BuildScope {
 public:
  BuildScope(const Origin& origin, std::uint64_t stream);
  BuildScope(const BuildScope&) = delete;
  BuildScope& operator=(const BuildScope&) = delete;
  ~BuildScope();

  /// Whether every node that was asked for in this scope, and in those inside it, is row-local.
  [[nodiscard]] bool keeps_to_rows() const { return keeps_to_rows_; }

 private:
  friend struct NodeMaker;

  Origin origin_;
  std::uint64_t stream_;
  const BuildScope* outer_;
  mutable bool keeps_to_rows_ = true;
};

/// Hash-consing: gives the live node that this thread has made from the same parts, if there is
/// one. That is how separate operations come to share offsets, sizes and subexpressions.
NodePtr make_node(const NodeSpec& spec, std::span<const NodePtr> inputs);
inline NodePtr make_node(const NodeSpec& spec, std::initializer_list<NodePtr> inputs) {
  return make_node(spec, std::span(inputs));
}

/// For a node that its spec and inputs do not describe in full.
NodePtr make_unique_node(const NodeSpec& spec, std::span<const NodePtr> inputs,
                         std::shared_ptr<const void> payload = {});
inline NodePtr make_unique_node(const NodeSpec& spec, std::initializer_list<NodePtr> inputs,
                                std::shared_ptr<const void> payload = {}) {
  return make_unique_node(spec, std::span(inputs), std::move(payload));
}

}  // namespace serrate::detail

// The graph of flat, lazy columns into which every operation is translated.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "device/memory.hpp"
#include "graph/size.hpp"
#include "serrate/call_site.hpp"

namespace serrate::detail {

class Evaluator;

/// The operation that made a node.
struct Origin {
  const char* name = "";
  CallSite site{};
  /// Counts operations over the whole process.
  std::uint64_t sequence = UINT64_MAX;
};

/// Computes a node that cannot be fused into its consumers.
using Primitive = Buffer (*)(Evaluator& evaluator, const Node& node);

/// What a node is, apart from its inputs. It never changes, and any thread may read it.
struct NodeSpec {
  enum class Kind : std::uint8_t {
    stored,     // born with its buffer
    primitive,  // needs kernels of its own
    constant,   // `bits` at every position
    size,       // a number that the worker computes on the host, or reads back with Op::load
    iota,       // start + position
    shift,      // inputs[0] at start + position
    fill,       // the uniform inputs[0] at every position
    gather,     // inputs[0] at inputs[1]
    search,     // inputs[1] among the ascending inputs[0]
    compute,    // `op` of the inputs
  };

  /// What a primitive means, for gradients and batches.
  enum class Role : std::uint8_t {
    other,
    fold,
    column_sums,
    accumulate,
    expand,
    distinct_positions,
    tally,
    duplicate,
    concatenate,
    frozen,  // not a primitive, but a copy that gradients take to be constant
  };

  Kind kind;
  abi::Op op = abi::Op::load;
  DType dtype = DType::int64;
  /// A single value, of size 1, that combines with a column of any size.
  bool uniform = false;
  Size size{};
  Size start{};
  Index bits = 0;
  Primitive primitive = nullptr;
  Role role = Role::other;
};

struct Node : NodeSpec {
  Node(const NodeSpec& spec, std::vector<NodePtr> operands, const Origin& made_by);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  const std::uint64_t id;
  const Origin origin;
  /// Whether an equal expression may be given this node. Values that the user has asked for are
  /// not shared, so asking again computes them again.
  std::atomic<bool> shareable = true;
  /// For the thread that may be given it: the ids of its inputs, and last that of its stream.
  std::array<std::uint64_t, 5> lineage{};

  /// The value of a size, published by `resolved`.
  Index value = 0;
  std::atomic<bool> resolved = false;

  // Only the worker of the node's stream uses the rest, apart from the buffer of a stored node.
  // A node lets go of its inputs once it has a buffer or a value.
  std::vector<NodePtr> inputs;
  /// Whatever else a primitive needs.
  std::shared_ptr<const void> payload;
  /// Positions may be held as int32, though the node's dtype is int64.
  Buffer buffer;
  /// The items for which fused kernels have computed this node so far.
  Index computed = 0;
  /// Marks of the evaluator's walks.
  std::uint64_t visited = 0;
  std::uint64_t costed = 0;
  Index cost = 0;
  std::size_t place = SIZE_MAX;
};

/// While one lasts, this thread's new nodes belong to an operation on a stream.
class BuildScope {
 public:
  BuildScope(const Origin& origin, std::uint64_t stream);
  BuildScope(const BuildScope&) = delete;
  BuildScope& operator=(const BuildScope&) = delete;
  ~BuildScope();

 private:
  friend struct NodeMaker;

  Origin origin_;
  std::uint64_t stream_;
  const BuildScope* outer_;
};

/// Gives the live node that this thread has made from the same parts, if there is one. That is how
/// separate operations come to share offsets, sizes and subexpressions.
NodePtr make_node(const NodeSpec& spec, std::span<const NodePtr> inputs);
inline NodePtr make_node(const NodeSpec& spec, std::initializer_list<NodePtr> inputs) {
  return make_node(spec, std::span(inputs));
}

/// For a node that its spec and inputs do not describe in full.
NodePtr make_unique_node(const NodeSpec& spec, std::vector<NodePtr> inputs,
                         std::shared_ptr<const void> payload = {});

}  // namespace serrate::detail

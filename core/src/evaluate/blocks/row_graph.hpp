// The part of a request that stays within a row, as a graph of the planner's own.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "graph/column.hpp"

namespace serrate::detail {

/// Finds a node in any survey of one shape: by its place, or as an input of the node at a place.
struct Reference {
  static constexpr int itself = -1;

  std::size_t place = 0;
  int input = itself;
};

/// One way in which a block learns the extent of a domain.
struct Extent {
  enum class Kind : std::uint8_t {
    bound,     // from the stored offsets `node`, whose lists are `a`
    computed,  // from the scan or selection `node`, over `a`
    combined,  // `x` items for each of `a`, and `y` for each of `b`
  };

  Kind kind;
  Index a;
  Index b = 0;
  Index x = 0;
  Index y = 0;
  NodePtr node{};
};

/// A domain that blocks can follow.
struct RowDomain {
  /// The first defines the domain, and any other must agree with it. The rows themselves need none.
  std::vector<Extent> extents{};
  /// Whether a block knows where it starts in the domain, and so can read the domain's whole
  /// columns.
  bool is_divided = false;
};

/// What the blocks read and do not compute.
struct RowInput {
  enum class Use : std::uint8_t {
    slice,       // Each block reads its own part.
    positions,   // The same, and counts the positions from its own start.
    table,       // Each block reads all of it; a single value too.
    number,      // A real constant or a size, which is no part of the plan.
    host_table,  // A table of combinations, which the plan holds for short lists.
  };

  Use use;
  Reference original;
};

/// What the blocks leave behind.
struct RowSink {
  enum class Kind : std::uint8_t {
    check,    // `node` must hold nowhere.
    extent,   // The original is the size of the domain `key`.
    largest,  // The original is the largest of `node`.
    tally,    // `node` is the bin numbers, and `weights` may be their weights.
    column,   // The original has the values of `node`.
  };

  Kind kind;
  NodePtr node{};
  NodePtr weights{};
  /// For a tally, the number of bins.
  Index key = 0;
  Reference original{};
  /// For a column: whether its size is known beforehand, so that blocks can write into it.
  bool is_in_place = false;
};

/// The nodes are copies, whose sizes are known and stand for their domains' keys, and whose drift
/// counts only the positions that restart in each block.
struct RowGraph {
  /// Under which the copies are hash-consed; no stream has this number.
  std::uint64_t scope = 0;
  /// Each after its inputs.
  std::vector<NodePtr> nodes{};
  std::unordered_map<const Node*, RowInput> inputs{};
  /// In the order of the program that made them, which keeps few columns alive at once.
  std::vector<RowSink> sinks{};
  std::map<Index, RowDomain> domains{};
  Index rows = 0;
  /// A whole column of the rows.
  Reference measure{};
  /// The numbers of the request's faults that are sinks.
  std::vector<std::size_t> faults{};
  /// The originals of the scans and selections.
  std::vector<std::size_t> structure{};
  /// The launches of their own that the primitives would take.
  Index primitives = 0;

  /// Makes a copy of `model` with other inputs and these facts, and lists the copy if it is new.
  /// There must be a `BuildScope` for `scope`.
  NodePtr add(const NodeSpec& model, const Locality& facts, const std::vector<NodePtr>& operands);
};

/// Whether a node is of a kind that a block can compute from its inputs.
bool runs_in_blocks(const Node& node);

/// Whether `node` reads its input `number` whole, in the numbering of the whole array.
inline bool is_table(const Node& node, std::size_t number) {
  if (number != 0) return false;
  return node.kind == Node::Kind::search ||
         (node.kind == Node::Kind::gather && node.inputs[1]->drift == 0);
}

}  // namespace serrate::detail

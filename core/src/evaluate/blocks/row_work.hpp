// Finds the work of a request that blocks of rows can do.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "evaluate/blocks/row_domains.hpp"
#include "evaluate/survey.hpp"

namespace serrate::detail {

/// A node is *whole* if the worker may compute all of it before any check has run, and *local* if a
/// block can compute its part of it. Blocks read whole nodes, and leave the local nodes that the
/// rest of the request needs.
class RowWork {
 public:
  /// The first `results` of `columns` are results, and the others are faults.
  RowWork(const Survey& survey, std::span<const Column> columns, std::size_t results);

  /// The graph has no sinks if there is nothing to do.
  [[nodiscard]] RowGraph graph() &&;

 private:
  struct Facts {
    bool is_whole = false;
    bool is_local = false;
    /// Whether the node would be local if every domain followed from the rows.
    bool may_be_local = false;
    /// Set for a scan or selection that has turned out not to be local.
    bool is_banned = false;
    /// Whether the node is, or reads, a local primitive.
    bool is_heavy = false;
    /// Whether something outside the blocks needs the node.
    bool is_needed = false;
    int depth = 0;
    /// The part of a local node's drift that keeps the numbering of the whole array.
    Index kept_drift = 0;
    /// The node's copies: as it is computed or divided, and as a table.
    NodePtr copy{};
    NodePtr table{};
  };

  [[nodiscard]] Facts& facts(const Node& node) { return facts_[node.place]; }
  [[nodiscard]] bool is_whole(const Node& node) { return node.resolved || facts(node).is_whole; }
  [[nodiscard]] bool is_local(const Node& node) { return !node.resolved && facts(node).is_local; }
  [[nodiscard]] bool is_divided(Index key) const;
  [[nodiscard]] bool is_host_table(const Node& node);

  void find_wholes();
  void choose_rows();
  /// False if a domain has lost its definition, and the rows must be chosen again.
  bool find_locals();
  /// The kept drift of a column that a block can read at its own positions; or nothing.
  std::optional<Index> kept_drift_of(const Node& node);
  std::optional<Index> derive_kept_drift(const Node& node);

  void find_sinks();
  bool try_sink(const Node& node);
  void add_sink(const Node& original, RowSink sink);
  /// Has each block verify that two domains have the same rows.
  void require_agreement(Index key, Index other);
  /// The same for the domains of a node's inputs.
  void require_agreement(const Node& node, Index key);
  NodePtr copy_of(const Node& node);
  NodePtr copy_input(const Node& reader, std::size_t number);
  NodePtr add_input(const Node& node, RowInput input, const Locality& locality);
  void copy_domains();

  const Survey* survey_;
  std::span<const Column> columns_;
  std::size_t results_;
  std::vector<Facts> facts_;
  RowGraph graph_;
  /// With the id of each sink's original.
  std::vector<std::pair<std::uint64_t, RowSink>> sinks_;
};

}  // namespace serrate::detail

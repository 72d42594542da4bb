#include "evaluate/blocks/keeping.hpp"

#include <algorithm>
#include <ranges>

#include "evaluate/costs.hpp"

namespace serrate::detail {
namespace {

using Kind = Node::Kind;

class Keeping {
 public:
  explicit Keeping(const RowGraph& graph) : graph_(&graph) {}

  std::unordered_set<const Node*> run() {
    for (const NodePtr& node : graph_->nodes) find_cost(*node);
    for (const RowSink& sink : graph_->sinks) {
      for (const NodePtr& node : {sink.node, sink.weights}) {
        if (node)
          readings_[node.get()].emplace(reinterpret_cast<std::uintptr_t>(&sink), items_in(*node));
      }
    }
    for (const auto& [key, domain] : graph_->domains) {
      for (const Extent& extent : domain.extents) readings_[extent.node.get()].emplace(0, 0);
    }
    for (const NodePtr& node : std::views::reverse(graph_->nodes)) pass_down(*node);
    // A node may be dear only for what is under it, and that may now be kept.
    for (const NodePtr& node : graph_->nodes) {
      if (find_cost(*node) <= cheap) kept_.erase(node.get());
    }
    return std::move(kept_);
  }

 private:
  /// For each program and each way from its items to the node's, how many items it computes.
  using Readings = std::map<std::uint64_t, Index>;

  /// In a block of a million rows.
  Index items_in(Index key) const {
    constexpr Index rows = Index{1} << 20;
    const auto found = graph_->domains.find(key);
    if (key == graph_->rows || found == graph_->domains.end()) return rows;
    const Extent& extent = found->second.extents.front();
    const Index parent = items_in(extent.a);
    if (extent.kind == Extent::Kind::combined)
      return std::min(extent.x * parent + (extent.y != 0 ? items_in(extent.b) : 0), 64 * rows);
    if (extent.node->primitive == Primitive::selection) return parent / 3;
    // Counts that are looked up in a table are those of combinations.
    const Node* counts = extent.node->inputs.empty() ? nullptr : extent.node->inputs[0].get();
    const bool combines = counts != nullptr && counts->kind == Kind::gather && is_table(*counts, 0);
    return std::min((combines ? 6 : 3) * parent, 64 * rows);
  }
  Index items_in(const Node& node) const { return items_in(node.domain.key); }

  static bool is_expression(const Node& node) {
    return node.kind != Kind::primitive && node.kind != Kind::stored && !node.uniform;
  }

  Index find_cost(const Node& node) {
    if (!is_expression(node)) return costs_[&node] = Index{node.kind != Kind::constant};
    // What is read at other positions takes a gather, which is dearer than a load.
    Index cost = own_cost(node) + Index{node.kind == Kind::gather};
    for (const NodePtr& input : node.inputs)
      cost += reads_per_item(node) * (kept_.contains(input.get()) ? 1 : costs_[input.get()]);
    return costs_[&node] = std::min<Index>(cost, INT32_MAX);
  }

  void pass_down(const Node& node) {
    Readings own = std::move(readings_[&node]);
    if (own.empty() || node.uniform) return;
    Index reads = 0;
    for (const auto& [way, items] : own) reads += items;
    const bool is_shift = node.kind == Kind::shift || node.kind == Kind::fill;
    if (is_expression(node) && !is_shift &&
        is_worth_keeping(costs_[&node], items_in(node), reads, 0))
      kept_.insert(&node);
    if (!is_expression(node) || kept_.contains(&node)) own = {{node.id, items_in(node)}};
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const bool moves = i == 0 && is_expression(node) && node.kind != Kind::compute;
      const std::uint64_t turn = node.kind == Kind::gather ? node.inputs[1]->id : node.id;
      Readings& theirs = readings_[node.inputs[i].get()];
      for (const auto& [way, items] : own) {
        constexpr std::size_t enough = 64;
        if (theirs.size() == enough) break;
        theirs.emplace(moves ? way * 0x9e3779b97f4a7c15 + turn : way,
                       node.kind == Kind::primitive ? items_in(*node.inputs[i])
                                                    : items * reads_per_item(node));
      }
    }
  }

  const RowGraph* graph_;
  std::unordered_map<const Node*, Index> costs_;
  std::unordered_map<const Node*, Readings> readings_;
  std::unordered_set<const Node*> kept_;
};

}  // namespace

std::unordered_set<const Node*> choose_kept(const RowGraph& graph) { return Keeping(graph).run(); }

}  // namespace serrate::detail

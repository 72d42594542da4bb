#include "evaluate/blocks/narrowing.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "graph/primitives.hpp"

namespace serrate::detail {
namespace {

using Kind = Node::Kind;

class Narrowing {
 public:
  explicit Narrowing(RowGraph& graph) : graph_(&graph), originals_(graph.nodes) {
    for (const NodePtr& node : originals_) {
      if (node->primitive == Primitive::scan) scans_.insert(node.get());
    }
  }

  void run() {
    find_readers();
    for (const NodePtr& node : originals_) {
      if (can_narrow(*node)) narrowed_.insert(node.get());
    }
    if (narrowed_.empty()) return;
    for (RowSink& sink : graph_->sinks) {
      for (NodePtr* node : {&sink.node, &sink.weights}) *node = *node ? rewritten(*node) : nullptr;
    }
    for (auto& [key, domain] : graph_->domains) {
      for (Extent& extent : domain.extents)
        extent.node = extent.node ? rewritten(extent.node) : nullptr;
    }
  }

 private:
  /// How a node is read.
  struct Readers {
    /// The selected positions at which the node is read, in the order of their making.
    std::vector<NodePtr> indexes;
    bool read_all = false;
  };

  static bool samples(const Node& node) {
    return node.kind == Kind::gather && node.inputs[1]->primitive == Primitive::selected;
  }

  void find_readers() {
    for (const RowSink& sink : graph_->sinks) {
      for (const NodePtr& node : {sink.node, sink.weights}) readers_[node.get()].read_all = true;
    }
    for (const NodePtr& node : std::views::reverse(originals_)) {
      const Readers own = readers_[node.get()];
      for (const NodePtr& input : node->inputs) {
        Readers& theirs = readers_[input.get()];
        const auto add = [&](const NodePtr& index) {
          if (std::ranges::find(theirs.indexes, index) == theirs.indexes.end())
            theirs.indexes.push_back(index);
        };
        if (samples(*node) && input != node->inputs[1]) {
          add(node->inputs[1]);
        } else if (node->kind == Kind::compute && !own.read_all) {
          std::ranges::for_each(own.indexes, add);
        } else {
          theirs.read_all = true;
        }
      }
    }
  }

  bool can_narrow(const Node& node) {
    constexpr std::size_t most_selections = 4;
    const Readers& readers = readers_[&node];
    if (readers.read_all || readers.indexes.size() > most_selections) return false;
    if (node.kind == Kind::compute) {
      return std::ranges::any_of(
          node.inputs, [&](const NodePtr& input) { return narrowed_.contains(input.get()); });
    }
    return is_fold_primitive(node) && !node.inputs[1]->uniform &&
           std::ranges::all_of(readers.indexes, [&](const NodePtr& index) {
             return scans_.contains(scan_of(node, index).node().get());
           });
  }

  static Segments lists_of(const Node& fold) {
    return Segments::from_offsets(Column(fold.inputs[1]), fold.size, fold.inputs[0]->size);
  }

  /// The offsets of the selected lists, as `take` makes them.
  static Column scan_of(const Node& fold, const NodePtr& index) {
    return running_totals(lists_of(fold).count_of(Column(index)));
  }

  /// Lists the nodes that the functions of graph/ have made.
  NodePtr adopt(const NodePtr& node) {
    if (!listed_.insert(node.get()).second) return node;
    for (const NodePtr& input : node->inputs) adopt(input);
    return graph_->nodes.emplace_back(node);
  }

  NodePtr at(const NodePtr& node, const NodePtr& index) {
    if (node->uniform) return node;
    if (!narrowed_.contains(node.get())) return gather(Column(node), Column(index)).node();
    NodePtr& known = sampled_[{node.get(), index.get()}];
    if (known) return known;
    if (node->kind == Kind::compute) {
      std::vector<NodePtr> operands;
      for (const NodePtr& input : node->inputs) operands.push_back(at(input, index));
      NodeSpec spec = *node;
      spec.size = index->size;
      return known = make_node(spec, operands);
    }
    const Column offsets = scan_of(*node, index);
    const Segments to = Segments::from_offsets(offsets, index->size, offsets.node()->drift);
    const Column items = to.positions_from(lists_of(*node).start_of(Column(index)));
    return known =
               fold(static_cast<abi::Fold>(node->bits), gather(Column(node->inputs[0]), items), to)
                   .node();
  }

  NodePtr rewritten(const NodePtr& node) {
    NodePtr& known = rewritten_[node.get()];
    if (known) return known;
    if (samples(*node) && narrowed_.contains(node->inputs[0].get()))
      return known = rewritten(adopt(at(node->inputs[0], node->inputs[1])));
    std::vector<NodePtr> operands;
    for (const NodePtr& input : node->inputs) operands.push_back(rewritten(input));
    return known = std::ranges::equal(operands, node->inputs) ? node
                                                              : graph_->add(*node, *node, operands);
  }

  RowGraph* graph_;
  std::vector<NodePtr> originals_;
  std::unordered_set<const Node*> listed_ = [this] {
    std::unordered_set<const Node*> listed;
    for (const NodePtr& node : originals_) listed.insert(node.get());
    return listed;
  }();
  std::unordered_set<const Node*> scans_;
  std::unordered_set<const Node*> narrowed_;
  std::unordered_map<const Node*, Readers> readers_;
  std::map<std::pair<const Node*, const Node*>, NodePtr> sampled_;
  std::unordered_map<const Node*, NodePtr> rewritten_;
};

}  // namespace

void narrow(RowGraph& graph) {
  const BuildScope scope({}, graph.scope);
  Narrowing(graph).run();
}

}  // namespace serrate::detail

#include "evaluate/blocks/row_work.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>
#include <utility>

#include "graph/stretch.hpp"

namespace serrate::detail {
namespace {

using abi::Op;
using Kind = Node::Kind;
using Use = RowInput::Use;

/// Copying and compiling a graph are recursive.
constexpr int deepest = 512;

/// Whether evaluating a node stays inside its buffers, whatever its inputs hold.
bool is_total(const Node& node) {
  if (node.primitive == Primitive::none || node.kind == Kind::short_fold) return true;
  if (node.primitive == Primitive::fold) {
    return node.size.is(1) && node.inputs[1]->uniform &&
           node.inputs[0]->size.is(size_from(Column(node.inputs[1])));
  }
  if (node.primitive == Primitive::binomials || node.primitive == Primitive::distances)
    return node.size.is_resolved();
  return traits_of(node.primitive).is_total;
}

/// The inputs whose values a block reads. The others are sizes that only a whole column needs.
std::size_t inputs_read(const Node& node) {
  if (node.kind == Kind::shift || is_stretching(node)) return 1;
  return node.primitive == Primitive::sort ? 2 : node.inputs.size();
}

}  // namespace

RowWork::RowWork(const Survey& survey, std::span<const Column> columns, std::size_t results)
    : survey_(&survey), columns_(columns), results_(results), facts_(survey.nodes().size()) {
  static std::atomic<std::uint64_t> scopes = std::uint64_t{1} << 63U;
  graph_.scope = ++scopes;
}

RowGraph RowWork::graph() && {
  do {
    find_wholes();
    choose_rows();
  } while (!find_locals());
  const BuildScope scope({}, graph_.scope);
  find_sinks();
  std::ranges::stable_sort(sinks_, {}, &std::pair<std::uint64_t, RowSink>::first);
  for (auto& [id, sink] : sinks_) graph_.sinks.push_back(std::move(sink));
  copy_domains();
  return std::move(graph_);
}

bool RowWork::is_divided(Index key) const {
  const auto found = graph_.domains.find(key);
  return found != graph_.domains.end() && found->second.is_divided;
}

/// Such a table waits for the length of the longest list, which its first entries do not depend on.
bool RowWork::is_host_table(const Node& node) {
  return (node.primitive == Primitive::binomials || node.primitive == Primitive::distances) &&
         !is_whole(node);
}

void RowWork::find_wholes() {
  for (const Node* node : survey_->nodes()) {
    Facts& own = facts(*node);
    own.is_whole = !is_pending(*node) || is_total(*node);
    if (!is_pending(*node)) continue;
    for_each_dependency(*node, [&](const NodePtr& input) {
      own.is_whole = own.is_whole && is_whole(*input);
      if (!input->resolved) own.depth = std::max(own.depth, facts(*input).depth + 1);
    });
    own.may_be_local = !own.is_banned && own.depth <= deepest && runs_in_blocks(*node);
    for (std::size_t i = 0; own.may_be_local && i < inputs_read(*node); ++i) {
      const Node& input = *node->inputs[i];
      own.may_be_local = is_whole(input) ||
                         (is_table(*node, i) ? is_host_table(input) : facts(input).may_be_local);
    }
  }
}

void RowWork::choose_rows() {
  RowDomains domains;
  for (const Node* node : survey_->nodes()) {
    const Facts& own = facts(*node);
    const NodePtr& handle = survey_->handle(node->place);
    if (own.may_be_local || is_stretched(*node)) {
      domains.declare_from(handle);
    } else if (own.is_whole && node->domain.is_closed && node->drift != 0 &&
               node->kind != Kind::size) {
      domains.declare(node->drift,
                      {.kind = Extent::Kind::bound, .a = node->domain.key, .node = handle});
    }
  }
  // The rows are the domain from which the most primitives follow. Their length must be that of a
  // column which exists before the blocks run.
  std::map<Index, int> votes;
  for (const Node* node : survey_->nodes()) {
    if (node->kind != Kind::primitive || !is_pending(*node)) continue;
    if (node->primitive == Primitive::tally)
      ++votes[domains.origin_of(node->inputs[0]->domain.key)];
    if (facts(*node).may_be_local) ++votes[domains.origin_of(node->domain.key)];
  }
  graph_.rows = 0;
  votes[0] = 0;
  for (const Node* node : survey_->nodes()) {
    if (node->uniform || !is_whole(*node) || votes[node->domain.key] <= votes[graph_.rows])
      continue;
    graph_.rows = node->domain.key;
    graph_.measure = {node->place};
  }
  graph_.domains = graph_.rows != 0 ? domains.following(graph_.rows) : std::map<Index, RowDomain>();
}

std::optional<Index> RowWork::kept_drift_of(const Node& node) {
  if (is_local(node)) return facts(node).kept_drift;
  if (!is_whole(node)) return std::nullopt;
  if (node.uniform) return 0;
  if (!is_divided(node.domain.key) || node.primitive == Primitive::selection) return std::nullopt;
  if (is_divided(node.drift)) {
    // The lists that kept stored positions in their rows may not be those that divide the domain
    // now. Blocks check offsets and the positions of single items, and cannot check others.
    const bool is_checked =
        node.drift == 0 || node.domain.is_closed || node.primitive == Primitive::selected ||
        node.primitive == Primitive::expand || node.primitive == Primitive::sort;
    return is_checked ? std::optional<Index>(0) : std::nullopt;
  }
  return graph_.domains.contains(node.drift) ? std::nullopt : std::optional(node.drift);
}

std::optional<Index> RowWork::derive_kept_drift(const Node& node) {
  if (!facts(node).may_be_local || !graph_.domains.contains(node.domain.key)) return std::nullopt;
  if (is_stretching(node))
    return graph_.domains.contains(node.drift) ? std::optional<Index>(0) : std::nullopt;
  if (node.kind == Kind::gather || node.kind == Kind::search) {
    const Node& source = *node.inputs[0];
    const Index drift = node.inputs[1]->drift;
    const std::optional<Index> index = kept_drift_of(*node.inputs[1]);
    if (index == drift && (is_whole(source) || is_host_table(source))) return node.drift;
    return index == 0 && drift != 0 ? kept_drift_of(source) : std::nullopt;
  }
  std::vector<Index> kept;
  for (const NodePtr& input : std::span(node.inputs).first(inputs_read(node))) {
    const std::optional<Index> drift = kept_drift_of(*input);
    if (!drift) return std::nullopt;
    kept.push_back(*drift);
  }
  if (std::ranges::all_of(kept, [](Index drift) { return drift == 0; })) return 0;
  if (node.kind == Kind::shift) return kept[0];
  if (node.kind != Kind::compute) return std::nullopt;
  std::optional<Index> result;
  if (node.op == Op::add || node.op == Op::subtract) {
    result = compute_size(node.op, kept[0], kept[1]);
  } else if (node.op == Op::multiply) {
    result = compute_size(node.op, kept[0], node.inputs[1]->bits);
  } else if (kept.back() == kept[kept.size() - 2]) {
    result = abi::is_comparison(node.op) ? 0 : kept.back();
  }
  return node.drift != 0 || result == 0 ? result : std::nullopt;
}

bool RowWork::find_locals() {
  for (const Node* node : survey_->nodes()) {
    Facts& own = facts(*node);
    own.is_local = false;
    const std::optional<Index> kept = is_pending(*node) ? derive_kept_drift(*node) : std::nullopt;
    own.is_local = kept.has_value();
    own.kept_drift = kept.value_or(0);
    own.is_heavy = own.is_local && (node->kind == Kind::primitive || !own.is_whole ||
                                    std::ranges::any_of(node->inputs, [&](const NodePtr& input) {
                                      return is_local(*input) && facts(*input).is_heavy;
                                    }));
  }
  bool is_settled = true;
  for (const auto& [key, domain] : graph_.domains) {
    for (const Extent& extent : domain.extents) {
      if (extent.kind != Extent::Kind::computed || is_local(*extent.node)) continue;
      facts(*extent.node).is_banned = true;
      is_settled = false;
    }
  }
  return is_settled;
}

void RowWork::find_sinks() {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Node& node = *columns_[i].node();
    if (node.resolved) continue;
    if (i < results_ || !is_local(node)) {
      facts(node).is_needed = true;
      continue;
    }
    graph_.faults.push_back(i - results_);
    add_sink(node, {RowSink::Kind::check, copy_of(node)});
  }
  for (const Node* node : std::views::reverse(survey_->nodes())) {
    if (!facts(*node).is_needed || !is_pending(*node)) continue;
    const auto need = [&](const NodePtr& input) {
      if (input && !input->resolved) facts(*input).is_needed = true;
    };
    if (try_sink(*node)) {
      need(node->size.node());
    } else {
      for_each_dependency(*node, need);
    }
  }
}

bool RowWork::try_sink(const Node& node) {
  const auto is_read = [&](const NodePtr& input) {
    return !input->uniform && !input->domain.is_closed && input->drift == 0 &&
           kept_drift_of(*input) == 0;
  };
  if (node.primitive == Primitive::tally) {
    if (!node.size.is_known() || !std::ranges::all_of(node.inputs, is_read)) return false;
    ++graph_.primitives;
    require_agreement(node, node.inputs[0]->domain.key);
    add_sink(node, {RowSink::Kind::tally, copy_of(*node.inputs[0]),
                    node.inputs.size() > 1 ? copy_of(*node.inputs[1]) : nullptr, node.size.key()});
  } else if (node.primitive == Primitive::largest) {
    if (!is_read(node.inputs[0])) return false;
    add_sink(node, {RowSink::Kind::largest, copy_of(*node.inputs[0])});
  } else if (node.kind == Kind::size) {
    const Index key = node.domain.key;
    if (node.primitive == Primitive::none || !graph_.domains.contains(key) || is_divided(key))
      return false;
    add_sink(node, {.kind = RowSink::Kind::extent, .key = key});
  } else {
    const Facts& own = facts(node);
    if (!own.is_heavy || own.kept_drift != 0 || node.primitive == Primitive::selection ||
        !graph_.domains.contains(node.drift)) {
      return false;
    }
    const bool is_in_place = node.drift == 0 && !node.domain.is_closed &&
                             is_divided(node.domain.key) &&
                             (node.size.is_known() || is_whole(*node.size.node()));
    add_sink(node,
             {.kind = RowSink::Kind::column, .node = copy_of(node), .is_in_place = is_in_place});
  }
  return true;
}

void RowWork::add_sink(const Node& original, RowSink sink) {
  sink.original = {original.place};
  sinks_.emplace_back(original.id, std::move(sink));
}

void RowWork::require_agreement(Index key, Index other) {
  std::vector<Extent>& extents = graph_.domains.at(key).extents;
  const auto is_known = [&](const Extent& extent) {
    return extent.kind == Extent::Kind::combined && extent.a == other && extent.x == 1 &&
           extent.y == 0;
  };
  if (other != key && std::ranges::none_of(extents, is_known))
    extents.push_back({Extent::Kind::combined, other, other, 1});
}

void RowWork::require_agreement(const Node& node, Index key) {
  for (const NodePtr& input : node.inputs) {
    if (!input->uniform) require_agreement(key, input->domain.key);
  }
}

NodePtr RowWork::add_input(const Node& node, RowInput input, const Locality& locality) {
  NodeSpec spec{.kind = input.use == Use::number ? Kind::constant : Kind::stored,
                .dtype = node.dtype,
                .uniform = node.uniform || input.use == Use::number,
                .size = 1};
  if (!spec.uniform) spec.size = locality.domain.key + Index{locality.domain.is_closed};
  if (input.use == Use::number && node.dtype == DType::int64) spec.kind = Kind::fill;
  if (input.use == Use::host_table)
    std::tie(spec.primitive, spec.bits) = std::pair(node.primitive, node.bits);
  const NodePtr& copy = graph_.nodes.emplace_back(make_unique_node(spec, {}));
  static_cast<Locality&>(*copy) = locality;
  graph_.inputs.emplace(copy.get(), input);
  return copy;
}

NodePtr RowWork::copy_of(const Node& node) {
  Facts& own = facts(node);
  if (own.copy) return own.copy;
  if (node.kind == Kind::constant && !is_floating(node.dtype))
    return own.copy = graph_.add(node, node, {});
  if (node.uniform && node.kind == Kind::constant)
    return own.copy = add_input(node, {Use::number, {node.place}}, {});
  if (node.uniform) return own.copy = add_input(node, {Use::table, {node.place}}, {});
  const Locality locality{node.domain, node.drift - kept_drift_of(node).value(), true};
  if (!own.is_local) {
    const bool restarts = locality.drift != 0 || (node.domain.is_closed && node.drift == 0);
    return own.copy =
               add_input(node, {restarts ? Use::positions : Use::slice, {node.place}}, locality);
  }
  if (node.kind == Kind::constant) {
    const NodePtr value = add_input(node, {Use::number, {node.place}}, {});
    return own.copy = graph_.add({.kind = Kind::fill, .dtype = node.dtype}, locality, {value});
  }
  if (is_stretching(node)) {
    require_agreement(node.domain.key, node.drift);
    return own.copy = graph_.add({.kind = Kind::iota}, locality, {});
  }
  std::vector<NodePtr> operands;
  for (std::size_t i = 0; i < inputs_read(node); ++i) operands.push_back(copy_input(node, i));
  if (node.kind == Kind::shift && node.domain == node.inputs[0]->domain)
    return own.copy = operands[0];
  if (node.kind == Kind::compute) require_agreement(node, node.domain.key);
  graph_.primitives += Index{node.kind == Kind::primitive};
  if (node.primitive == Primitive::scan || node.primitive == Primitive::selection)
    graph_.structure.push_back(node.place);
  return own.copy = graph_.add(node, locality, operands);
}

NodePtr RowWork::copy_input(const Node& reader, std::size_t number) {
  const Node& input = *reader.inputs[number];
  if (input.kind == Kind::size)
    return add_input(input, {Use::number, {reader.place, static_cast<int>(number)}}, {});
  const bool is_whole_index = number == 0 && reader.kind == Kind::gather &&
                              kept_drift_of(*reader.inputs[1]) == reader.inputs[1]->drift;
  if (!is_table(reader, number) && !is_whole_index) return copy_of(input);
  NodePtr& table = facts(input).table;
  if (!table)
    table =
        add_input(input, {is_host_table(input) ? Use::host_table : Use::table, {input.place}}, {});
  return table;
}

/// Keeps the domains that the copies have or point into, with those that they follow from.
void RowWork::copy_domains() {
  std::set<Index> used;
  std::vector<Index> open{graph_.rows};
  for (const RowSink& sink : graph_.sinks) {
    if (sink.kind == RowSink::Kind::extent) open.push_back(sink.key);
  }
  for (std::size_t seen = 0; seen < graph_.nodes.size() || !open.empty();) {
    if (open.empty()) {
      const Node& node = *graph_.nodes[seen++];
      if (node.uniform || !node.is_row_local) continue;
      open = {node.domain.key};
      if (node.drift != 0 || node.domain.is_closed) open.push_back(node.drift);
      continue;
    }
    const auto found = graph_.domains.find(open.back());
    open.pop_back();
    if (found == graph_.domains.end() || !used.insert(found->first).second) continue;
    // A copy may add an agreement, and so move the extents.
    for (std::size_t i = 0; i < found->second.extents.size(); ++i) {
      const Extent extent = found->second.extents[i];
      open.push_back(extent.a);
      if (!extent.node) {
        open.push_back(extent.b);
        continue;
      }
      const NodePtr copy = copy_of(*extent.node);
      found->second.extents[i].node = copy;
    }
  }
  std::erase_if(graph_.domains, [&](const auto& domain) { return !used.contains(domain.first); });
}

}  // namespace serrate::detail

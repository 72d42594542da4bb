#include "evaluate/blocks/row_domains.hpp"

#include <algorithm>
#include <utility>

#include "graph/stretch.hpp"

namespace serrate::detail {

void RowDomains::declare(Index key, Extent extent) {
  if (extent.kind == Extent::Kind::combined) {
    const bool is_known = std::ranges::any_of(extents_, [&](const auto& other) {
      const Extent& known = other.second;
      return other.first == key && known.kind == extent.kind && known.a == extent.a &&
             known.b == extent.b;
    });
    if (is_known || key == extent.a) return;
  }
  if (key != 0 && origin_of(extent.a) != key) parents_.try_emplace(key, extent.a);
  extents_.emplace_back(key, std::move(extent));
}

void RowDomains::declare_from(const NodePtr& node) {
  using Kind = Node::Kind;
  const auto product = [&](Index lists, const Node& width) {
    if (width.kind == Kind::constant && width.bits > 0 && width.bits < INT32_MAX / 8 && lists > 0)
      declare(lists * width.bits, {Extent::Kind::combined, lists, lists, width.bits});
  };
  if (node->primitive == Primitive::scan || node->primitive == Primitive::selection)
    return declare(node->drift,
                   {.kind = Extent::Kind::computed, .a = node->domain.key, .node = node});
  if (node->inputs.size() < 2) return;
  const Node& first = *node->inputs[0];
  const Node& second = *node->inputs[1];
  if (is_stretched(*node)) {
    declare(node->domain.key, {Extent::Kind::combined, first.domain.key, second.domain.key, 1});
    declare(node->domain.key, {Extent::Kind::combined, second.domain.key, first.domain.key, 1});
  } else if (node->primitive != Primitive::none) {
    if (second.uniform) product(first.domain.key / second.bits, second);
  } else if (node->kind == Kind::compute && node->drift != 0) {
    if (node->op == abi::Op::multiply) product(first.drift, second);
    if (node->op == abi::Op::floor_divide) product(node->drift, second);
    if (node->op == abi::Op::add && node->domain.is_closed && !second.uniform && first.drift != 0 &&
        second.drift != 0) {
      declare(node->drift, {Extent::Kind::combined, first.drift, second.drift, 1, 1});
    }
  }
}

Index RowDomains::origin_of(Index key) const {
  for (auto parent = parents_.find(key); parent != parents_.end(); parent = parents_.find(key))
    key = parent->second;
  return key;
}

std::map<Index, RowDomain> RowDomains::following(Index rows) const {
  // The key 0 is that of any domain without items.
  std::map<Index, RowDomain> found{{rows, {.is_divided = true}},
                                   {0, {{{Extent::Kind::combined, rows, rows}}, true}}};
  std::vector<bool> is_used(extents_.size());
  // Divided domains come first, so that stored offsets define a domain wherever they can.
  for (const bool divides : {true, false}) {
    const auto is_ready = [&](Index key) { return found.contains(key); };
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (std::size_t i = 0; i < extents_.size(); ++i) {
        const auto& [key, extent] = extents_[i];
        const bool suits = extent.kind == Extent::Kind::combined
                               ? is_ready(extent.b)
                               : divides == (extent.kind == Extent::Kind::bound);
        if (is_used[i] || !suits || !is_ready(extent.a)) continue;
        found.try_emplace(key, RowDomain{.is_divided = divides})
            .first->second.extents.push_back(extent);
        is_used[i] = has_grown = true;
      }
    }
  }
  return found;
}

}  // namespace serrate::detail

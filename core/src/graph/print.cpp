#include "graph/print.hpp"

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "support/text.hpp"

namespace serrate::detail {
namespace {

using Kind = Node::Kind;

std::string value_of(const Node& constant) {
  if (constant.dtype == DType::float64) return real_text(std::bit_cast<double>(constant.bits));
  if (constant.dtype != DType::float32) return text(constant.bits);
  return real_text(std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits)));
}

std::string rule_of(const Node& node) {
  if (node.primitive == Primitive::fold || node.primitive == Primitive::accumulate) {
    constexpr std::array folds{"sum", "product", "min", "max", "argmin", "argmax"};
    return text(traits_of(node.primitive).name, ".", folds.at(static_cast<std::size_t>(node.bits)));
  }
  if (node.primitive != Primitive::none) return std::string(traits_of(node.primitive).name);
  const std::string start = node.start.is(0)        ? ""
                            : node.start.is_known() ? text("+", node.start.key())
                                                    : "+size";
  switch (node.kind) {
    case Kind::constant: return text("constant ", value_of(node));
    case Kind::iota: return "iota" + start;
    case Kind::shift: return node.mark == Node::Mark::offsets ? "offsets" : "shift" + start;
    case Kind::fill: return "fill";
    case Kind::gather: return "gather";
    case Kind::search: return "search";
    case Kind::rank: return "rank";
    case Kind::size:
    case Kind::compute: return abi::traits_of(node.op).name;
    case Kind::stored:
    case Kind::primitive:
    case Kind::short_fold: break;
  }
  return "stored";
}

}  // namespace

std::string Printer::name_of(const Node& node) const {
  const auto found = numbers_.find(node.id);
  return found != numbers_.end() ? text("%", prefix_, found->second) : "";
}

void Printer::name_domain(Index key, const char* kind) {
  domains_.try_emplace(key, text(kind, domains_.size()));
}

void Printer::name_domain_of(const Node& node) {
  if (node.uniform || node.drift == 0) return;
  const bool computes = node.kind == Kind::compute;
  if (node.primitive == Primitive::selection) name_domain(node.drift, "selection");
  if (computes && node.op == abi::Op::multiply) name_domain(node.drift, "product");
  if (!node.domain.is_closed) return;
  const bool combines = node.primitive == Primitive::scan && !node.inputs.empty() &&
                        node.inputs[0]->kind == Kind::gather && !node.inputs[0]->inputs.empty() &&
                        node.inputs[0]->inputs[0]->primitive == Primitive::binomials;
  name_domain(node.drift, combines ? "combinations" : computes ? "concatenation" : "items");
}

std::string Printer::domain_of(const Node& node) {
  if (node.uniform) return "";
  name_domain(node.domain.key, "rows");
  return text("[", domains_[node.domain.key], node.domain.is_closed ? " + 1]" : "]");
}

std::string Printer::line_for(const Node& node) {
  numbers_.emplace(node.id, numbers_.size());
  std::string line = text(name_of(node), " = ",
                          node.resolved ? text("size ", node.value)
                          : node.buffer ? "stored"
                                        : rule_of(node));
  if (!node.resolved) {
    for (const NodePtr& input : node.inputs) line += " " + name_of(*input);
  }
  line += text(" : ", node.kind == Kind::size ? "size" : to_string(node.dtype), domain_of(node));
  if (node.uniform) return line;
  name_domain_of(node);
  if (const auto into = domains_.find(node.drift); node.drift != 0 && into != domains_.end())
    line += " into " + into->second;
  return node.is_row_local ? line : line + " across rows";
}

// Without recursion, since a graph may be of any depth.
std::string Printer::lines_for(const Node& node, std::string_view indent) {
  std::string lines;
  for (std::vector<std::pair<const Node*, bool>> open{{&node, false}}; !open.empty();) {
    const auto [next, is_expanded] = open.back();
    if (is_expanded || numbers_.contains(next->id)) {
      if (!numbers_.contains(next->id)) lines += text(indent, line_for(*next), "\n");
      open.pop_back();
      continue;
    }
    open.back().second = true;
    if (next->resolved) continue;
    for (std::size_t i = next->inputs.size(); i-- > 0;)
      open.emplace_back(next->inputs[i].get(), false);
  }
  return lines;
}

}  // namespace serrate::detail

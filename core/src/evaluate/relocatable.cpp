#include "evaluate/relocatable.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

namespace serrate::detail {
namespace {

/// The nodes in memory at which the roots' expressions end.
std::vector<const Node*> leaves_of(std::span<const Root> roots) {
  std::vector<const Node*> leaves;
  std::vector<const Node*> open;
  std::unordered_set<const Node*> seen;
  for (const Root& root : roots) open.push_back(root.value.get());
  while (!open.empty()) {
    const Node* node = open.back();
    open.pop_back();
    if (!seen.insert(node).second) continue;
    if (node->resolved) continue;
    if (node->buffer) {
      leaves.push_back(node);
    } else {
      for (const NodePtr& input : node->inputs) open.push_back(input.get());
    }
  }
  return leaves;
}

}  // namespace

std::unique_ptr<Relocatable> Relocatable::of(const abi::Program& program,
                                             std::span<const Root> roots) {
  Relocatable result;
  result.program_ = program;
  const std::vector<const Node*> leaves = leaves_of(roots);
  for (int operand = 0; operand < abi::Program::max_operands; ++operand) {
    void* const address = program.operands[operand].address;
    if (address == nullptr) continue;
    const std::size_t before = result.addresses_.size();
    for (std::size_t i = 0; i < roots.size(); ++i) {
      if (roots[i].operand.address == address)
        result.addresses_.push_back({operand, true, i, {}, 0});
    }
    for (const Node* leaf : leaves) {
      const Buffer& buffer = leaf->buffer;
      const auto offset =
          std::bit_cast<std::uintptr_t>(address) - std::bit_cast<std::uintptr_t>(buffer.data());
      if (offset >= std::max<std::size_t>(buffer.bytes(), 1)) continue;
      result.addresses_.push_back(
          {operand, false, leaf->place, buffer.dtype, static_cast<std::ptrdiff_t>(offset)});
    }
    if (result.addresses_.size() != before + 1) return nullptr;
  }
  return std::make_unique<Relocatable>(std::move(result));
}

std::vector<std::size_t> Relocatable::sources() const {
  std::vector<std::size_t> places;
  for (const Address& address : addresses_) {
    if (!address.is_store) places.push_back(address.number);
  }
  return places;
}

std::optional<abi::Program> Relocatable::at(std::span<const Root> roots,
                                            std::span<const NodePtr> nodes) const {
  std::optional<abi::Program> program = program_;
  for (const Address& address : addresses_) {
    void*& moved = program->operands[address.operand].address;
    if (address.is_store) {
      moved = roots[address.number].operand.address;
      continue;
    }
    const Buffer& buffer = nodes[address.number]->buffer;
    if (!buffer || buffer.dtype != address.dtype) return std::nullopt;
    moved = buffer.data<std::byte>() + address.offset;
  }
  return program;
}

}  // namespace serrate::detail

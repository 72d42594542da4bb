#include "graph/host_call.hpp"

#include <cstring>
#include <utility>

#include "device/host_pool.hpp"
#include "graph/primitives.hpp"

namespace serrate::detail {
namespace {

constexpr Index entry_bytes = sizeof(Index);

/// The next place for a result. Even an empty one has a readable element.
Index aligned_after(Index byte) {
  constexpr Index alignment = 64;
  return (byte / alignment + 1) * alignment;
}

}  // namespace

HostCall::HostCall(std::span<const Column> arguments, HostFunction function) {
  std::vector<NodePtr> inputs;
  for (const Column& argument : arguments) inputs.push_back(argument.node());
  // Only parts of the block are read, so the node need not tell how long its buffer is.
  block_ = Column(make_unique_node({.kind = Node::Kind::primitive,
                                    .primitive = Primitive::host_call,
                                    .dtype = DType::uint8,
                                    .size = 2 * entry_bytes},
                                   inputs, std::make_shared<HostFunction>(std::move(function))));
}

Size HostCall::entry(Index number) const {
  return size_from(element(part_of(block_, number * entry_bytes, DType::int64, 1), 0));
}

Size HostCall::size(Index result) const { return entry(2 * result + 1); }

Column HostCall::column(Index result, DType dtype, const Size& size) const {
  return part_of(block_, entry(2 * result), dtype, size);
}

Buffer HostCall::block_of(std::span<const Buffer> results) {
  std::vector<Index> table;
  Index end = aligned_after(2 * std::ssize(results) * entry_bytes);
  for (const Buffer& result : results) {
    table.insert(table.end(), {end, result.size});
    end = aligned_after(end + static_cast<Index>(result.bytes()));
  }
  Buffer block = DeviceMemory::of(Device()).account(allocate_pooled(DType::uint8, end));
  std::memcpy(block.data(), table.data(), table.size() * entry_bytes);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].size > 0)
      std::memcpy(block.at(table[2 * i]), results[i].data(), results[i].bytes());
  }
  return block;
}

}  // namespace serrate::detail

#include "device/host_pool.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "device/allowance.hpp"
#include "device/modules.hpp"
#include "device/process.hpp"

namespace serrate {
namespace detail {
namespace {

/// Pinned pages cannot be swapped, so a larger buffer uses ordinary memory.
constexpr Index most_pinned_bytes = Index{256} << 20;

struct Release {
  abi::Pool* pool;
  std::size_t bytes;
  bool is_pinned;

  // A fork's copy of the pool may have been locked by a thread that the fork does not have.
  void operator()(void* address) const {
    if (!is_forked()) pool->release(address, bytes);
  }
};

/// A queue that is never given work, so that its pools can reuse a block as soon as it is released.
/// It lasts as long as the process. Null if there is none and `opens` is false.
abi::Queue* idle_queue(Device device, bool opens = true) {
  using Entry = std::pair<Device, std::shared_ptr<abi::Queue>>;
  static std::mutex mutex;
  static auto* const queues = new std::vector<Entry>;
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(*queues, device, &Entry::first);
  if (found != queues->end()) return found->second.get();
  if (!opens) return nullptr;
  const std::shared_ptr<abi::Queue>& queue =
      queues->emplace_back(device, open_queue(device)).second;
  DeviceMemory::of(device).add(queue);
  return queue.get();
}

std::shared_ptr<void> try_allocate(abi::Pool& pool, Index bytes, bool is_pinned) {
  const auto size = static_cast<std::size_t>(bytes);
  void* address = size <= allowed_memory() ? pool.allocate(size) : nullptr;
  if (address == nullptr) return nullptr;
  return {address, Release{&pool, size, is_pinned}};
}

}  // namespace

Buffer allocate_pooled(DType dtype, Index count, Device destination) {
  const Index bytes = DeviceMemory::bytes_for(dtype, count);
  abi::Queue& queue = *idle_queue(destination);
  if (queue.link() != nullptr && bytes <= most_pinned_bytes) {
    if (auto memory = try_allocate(queue.link()->pinned(), bytes, true))
      return {std::move(memory), dtype, count};
  }
  DeviceMemory& host = DeviceMemory::of(Device());
  abi::Pool& pool = idle_queue(Device())->pool();
  const std::size_t reserved = pool.reserved();
  std::shared_ptr<void> memory = try_allocate(pool, bytes, false);
  if (!memory || (pool.reserved() > reserved && std::cmp_greater(pool.reserved(), host.limit())))
    host.trim();
  if (!memory) memory = try_allocate(pool, bytes, false);
  if (!memory) host.refuse(bytes);
  return {std::move(memory), dtype, count};
}

bool is_pinned(const Buffer& buffer) {
  const Release* release = std::get_deleter<Release>(buffer.memory);
  return release != nullptr && release->is_pinned;
}

}  // namespace detail

void trim_memory(Device device) {
  detail::DeviceMemory& memory = detail::DeviceMemory::of(device);
  memory.reclaim();
  memory.trim();
  abi::Queue* queue = detail::idle_queue(device, false);
  if (queue != nullptr && queue->link() != nullptr) queue->link()->pinned().trim();
}

}  // namespace serrate

#include "device/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "device/allowance.hpp"
#include "device/counters.hpp"
#include "device/hooks.hpp"
#include "device/modules.hpp"
#include "device/process.hpp"
#include "serrate/error.hpp"
#include "support/text.hpp"

namespace serrate {
namespace detail {
namespace {

/// Whether the control groups can take a new block of the host's memory. The system grants a block
/// regardless, and kills the process that then writes it. Small blocks are not worth the asking.
bool fits_control_groups(Device device, Index bytes) {
  constexpr Index small = Index{16} << 20;
  return device.kind() != Device::Kind::cpu || bytes < small ||
         static_cast<std::size_t>(bytes) <= unused_allowed_memory().value_or(SIZE_MAX);
}

/// What the CPU's arrays and those of the GPUs that use the host's memory take together.
std::atomic<Index> host_bytes_in_use = 0;

Index host_capacity() {
  static const auto capacity = static_cast<Index>(allowed_memory());
  return capacity;
}

bool try_add(std::atomic<Index>& total, Index bytes, Index most) {
  Index used = total;
  do {
    if (bytes > most - used) return false;
  } while (!total.compare_exchange_weak(used, used + bytes));
  return true;
}

struct KnownMemories {
  std::mutex mutex;
  std::vector<DeviceMemory*> all;
};

KnownMemories& known_memories() {
  static auto* const known = new KnownMemories;
  return *known;
}

std::vector<DeviceMemory*> all_memories() {
  const std::scoped_lock lock(known_memories().mutex);
  return known_memories().all;
}

}  // namespace

DeviceMemory& DeviceMemory::of(Device device) {
  const auto size = static_cast<Index>(usable_device(device).memory);
  auto& [mutex, all] = known_memories();
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(all, device, &DeviceMemory::device);
  if (found != all.end()) return **found;
  const bool is_sharer = uses_host_memory(device);
  const Index capacity = is_sharer ? std::min(size, host_capacity()) : size;
  return *all.emplace_back(new DeviceMemory(device, capacity, is_sharer));
}

std::vector<DeviceMemory*> DeviceMemory::sharers() {
  if (!is_sharer_) return {this};
  std::vector<DeviceMemory*> found = all_memories();
  std::erase_if(found, [](const DeviceMemory* other) { return !other->is_sharer_; });
  return found;
}

Index DeviceMemory::bytes_for(DType dtype, Index count) {
  constexpr Index most = INT64_MAX / 16;
  return count < 0 || count > most ? INT64_MAX / 2 : std::max<Index>(count, 1) * item_size(dtype);
}

void DeviceMemory::set_limit(std::optional<std::size_t> bytes) {
  limit_ = static_cast<Index>(std::min<std::size_t>(bytes.value_or(SIZE_MAX), capacity_));
}

Index DeviceMemory::room() const {
  return std::min(limit_ - in_use_, is_sharer_ ? host_capacity() - host_bytes_in_use : INT64_MAX);
}

bool DeviceMemory::try_charge(Index bytes) {
  if (!try_add(in_use_, bytes, limit_)) return false;
  if (is_sharer_ && !try_add(host_bytes_in_use, bytes, host_capacity())) {
    in_use_ -= bytes;
    return false;
  }
  counters().add_bytes(bytes);
  return true;
}

void DeviceMemory::discharge(Index bytes) {
  in_use_ -= bytes;
  if (is_sharer_) host_bytes_in_use -= bytes;
  counters().bytes_in_use -= bytes;
}

std::size_t DeviceMemory::reserved() {
  std::size_t total = 0;
  for (const auto& queue : queues()) total += queue->pool().reserved();
  return total;
}

bool DeviceMemory::pools_hold_too_much() {
  if (std::cmp_greater(reserved(), limit())) return true;
  if (!is_sharer_) return false;
  std::size_t total = 0;
  for (DeviceMemory* sharer : sharers()) total += sharer->reserved();
  return std::cmp_greater(total, host_capacity());
}

std::shared_ptr<void> DeviceMemory::try_allocate(const std::shared_ptr<abi::Queue>& queue,
                                                 Index bytes) {
  if (!try_charge(bytes)) return nullptr;
  abi::Pool& pool = queue->pool();
  const std::size_t before = pool.reserved();
  void* address = nullptr;
  try {
    address = pool.allocate(static_cast<std::size_t>(bytes));
  } catch (...) {
    discharge(bytes);
    throw;
  }
  if (address != nullptr && pool.reserved() > before && !fits_control_groups(device_, bytes)) {
    pool.release(std::exchange(address, nullptr), static_cast<std::size_t>(bytes));
    trim();
  }
  if (address == nullptr) {
    discharge(bytes);
    return nullptr;
  }
  if (pool.reserved() > before && pools_hold_too_much()) trim();
  // A fork's copy of the pool may have been locked by a thread that the fork does not have.
  return {address, [this, owner = queue, bytes](void* block) mutable {
            if (is_forked()) {
              [[maybe_unused]] const auto* kept = new std::shared_ptr<abi::Queue>(std::move(owner));
              return;
            }
            owner->pool().release(block, static_cast<std::size_t>(bytes));
            discharge(bytes);
          }};
}

Buffer DeviceMemory::allocate_for_caller(DType dtype, Index count) {
  const Index bytes = bytes_for(dtype, count);
  if (!try_charge(bytes)) {
    if (const auto wait = wait_for_streams.load(); wait != nullptr && bytes <= limit_) wait();
    reclaim();
    if (!try_charge(bytes)) refuse(bytes);
  }
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const auto size = static_cast<std::size_t>(bytes);
  const std::size_t alignment = size >= 2 * huge_page ? huge_page : 64;
  if (!fits_control_groups(device_, bytes)) trim();
  void* address =
      fits_control_groups(device_, bytes)
          ? std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment)
          : nullptr;
  if (address == nullptr) {
    discharge(bytes);
    refuse(bytes);
  }
  if (alignment == huge_page) madvise(address, size, MADV_HUGEPAGE);
  const auto release = [this, bytes](void* block) {
    std::free(block);  // NOLINT(cppcoreguidelines-no-malloc)
    discharge(bytes);
  };
  return {std::shared_ptr<void>(address, release), dtype, count};
}

Buffer DeviceMemory::account(const Buffer& buffer) {
  const Index bytes = bytes_for(buffer.dtype, buffer.size);
  if (!try_charge(bytes)) refuse(bytes);
  auto release = [this, bytes, held = buffer.memory](void*) mutable {
    held.reset();
    discharge(bytes);
  };
  return {std::shared_ptr<void>(buffer.data(), std::move(release)), buffer.dtype, buffer.size};
}

Buffer DeviceMemory::account_for_caller(const Buffer& buffer) {
  // Asking for as much makes the room, or refuses.
  if (bytes_for(buffer.dtype, buffer.size) > room()) allocate_for_caller(buffer.dtype, buffer.size);
  return account(buffer);
}

void DeviceMemory::refuse(Index bytes) const {
  const bool limited = limit_ < capacity_;
  std::string hint;
  if (bytes <= limit_ - in_use_ && bytes > room()) {
    hint = text("the CPU and the GPU share one memory, of which the arrays on other devices hold ",
                host_bytes_in_use - in_use_, " bytes");
  } else if (bytes <= room() && !fits_control_groups(device_, bytes)) {
    hint = "other memory fills the limit of this job's control group";
  }
  raise(
      {.kind = ErrorKind::memory,
       .cause = text("out of memory: ", bytes, " bytes were asked for with ", in_use_.load(),
                     " in use, and ", limited ? "the limit is " : "the device has ", limit_.load()),
       .value = bytes,
       .hint = hint,
       .device = to_string(device_)});
}

void DeviceMemory::add(const std::shared_ptr<abi::Queue>& queue) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(queues_, [](const auto& known) { return known.expired(); });
  queues_.push_back(queue);
}

std::vector<std::shared_ptr<abi::Queue>> DeviceMemory::queues() {
  std::vector<std::shared_ptr<abi::Queue>> live;
  const std::scoped_lock lock(mutex_);
  for (const auto& known : queues_) {
    if (auto queue = known.lock()) live.push_back(std::move(queue));
  }
  return live;
}

void DeviceMemory::trim() {
  for (DeviceMemory* sharer : sharers()) {
    for (const auto& queue : sharer->queues()) queue->pool().trim();
  }
}

void DeviceMemory::reclaim() {
  for (DeviceMemory* sharer : sharers()) sharer->ended_loans_.reclaim();
}

void DeviceMemory::reclaim_everywhere() {
  for (DeviceMemory* memory : all_memories()) memory->ended_loans_.reclaim();
}

}  // namespace detail

void set_memory_limit(Device device, std::optional<std::size_t> bytes) {
  detail::DeviceMemory::of(device).set_limit(bytes);
}

}  // namespace serrate

// Copies between a GPU and the host, through pinned memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "backends/common/binding.hpp"
#include "backends/common/caching_pool.hpp"
#include "backends/gpu/fence.hpp"

namespace serrate::backend {

/// Lasts as long as the process, since downloads may outlive their stream.
template <class Api>
class PinnedLink final : public abi::HostLink {
 public:
  PinnedLink(int device, typename Api::Stream stream, EventStore<Api>& events,
             const Executor& executor, abi::Counters& counters)
      : stream_(stream),
        events_(&events),
        executor_(&executor),
        counters_(&counters),
        pinned_(pinned_source(device), nullptr) {}

  /// The host fills one staging block while the device drains the others.
  void upload(void* to, const void* from, std::size_t bytes) override {
    for (std::size_t done = 0; done < bytes;) {
      if (used_ == block_bytes) next_block();
      Block& block = blocks_.at(current_);
      if (!block.memory) block.memory = allocate(block_bytes);
      const std::size_t size = std::min(bytes - done, block_bytes - used_);
      std::byte* staged = static_cast<std::byte*>(block.memory.get()) + used_;
      std::memcpy(staged, static_cast<const std::byte*>(from) + done, size);
      Api::copy_to_device(static_cast<std::byte*>(to) + done, staged, size, stream_);
      used_ += aligned(size);
      done += size;
    }
  }

  abi::Pool& pinned() override { return pinned_; }

  void upload_pinned(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) Api::copy_to_device(to, from, bytes, stream_);
  }

  /// Small regions share one block, which a kernel fills sooner than a copy would.
  std::vector<std::shared_ptr<void>> download(std::span<const abi::Region> regions) override {
    std::vector<std::shared_ptr<void>> copies(regions.size());
    std::vector<std::size_t> small;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (regions[i].bytes <= small_bytes) {
        small.push_back(i);
        continue;
      }
      copies[i] = allocate(regions[i].bytes);
      Api::copy_to_host(copies[i].get(), regions[i].address, regions[i].bytes, stream_);
      ++counters_->downloads;
    }
    for (std::span rest(small); !rest.empty();) {
      const auto batch = rest.first(std::min<std::size_t>(rest.size(), abi::Collect::max_pieces));
      collect(regions, batch, copies);
      rest = rest.subspan(batch.size());
    }
    return copies;
  }

 private:
  static constexpr std::size_t block_bytes = std::size_t{4} << 20U;
  static constexpr std::size_t small_bytes = 512;
  // Pinning is slow and pinned pages cannot be swapped, so a larger result uses ordinary memory.
  static constexpr std::size_t most_pinned_bytes = std::size_t{256} << 20U;
  static constexpr std::size_t alignment = 64;

  struct Block {
    std::shared_ptr<void> memory;
    std::unique_ptr<EventFence<Api>> drained;
  };

  static std::size_t aligned(std::size_t bytes) {
    return (bytes + alignment - 1) / alignment * alignment;
  }

  /// Without the scope, pinning would start the runtime on the calling thread's default GPU.
  static CachingPool::Source pinned_source(int device) {
    return {[device](std::size_t bytes) {
              const typename Api::DeviceScope scope(device);
              return Api::allocate_pinned(bytes);
            },
            [device](void* address, std::size_t) {
              const typename Api::DeviceScope scope(device);
              Api::release_pinned(address);
            },
            [] {}};
  }

  std::shared_ptr<void> allocate(std::size_t bytes) {
    if (bytes > most_pinned_bytes) return std::make_unique_for_overwrite<std::byte[]>(bytes);
    void* address = pinned_.allocate(bytes);
    if (address == nullptr) throw std::bad_alloc();
    return {address, [this, bytes](void* block) { pinned_.release(block, bytes); }};
  }

  void next_block() {
    blocks_.at(current_).drained = std::make_unique<EventFence<Api>>(*events_, stream_, false);
    current_ = (current_ + 1) % blocks_.size();
    if (const auto& drained = blocks_.at(current_).drained) drained->sleep();
    used_ = 0;
  }

  void collect(std::span<const abi::Region> regions, std::span<const std::size_t> chosen,
               std::vector<std::shared_ptr<void>>& copies) {
    std::size_t total = 0;
    for (const std::size_t i : chosen) total += aligned(regions[i].bytes);
    const std::shared_ptr<void> block = allocate(total + alignment);
    auto* next = static_cast<std::byte*>(block.get());
    abi::Collect job{};
    for (const std::size_t i : chosen) {
      copies[i] = std::shared_ptr<void>(block, next);
      job.pieces[job.count++] = {regions[i].address, next, static_cast<Index>(regions[i].bytes)};
      next += aligned(regions[i].bytes);
    }
    Bound<abi::Collect>::run(*executor_, "download", job, nullptr);
    ++counters_->downloads;
  }

  typename Api::Stream stream_;
  EventStore<Api>* events_;
  const Executor* executor_;
  abi::Counters* counters_;
  CachingPool pinned_;
  std::array<Block, 4> blocks_;
  std::size_t current_ = 0;
  std::size_t used_ = 0;
};

}  // namespace serrate::backend

// Keeps released blocks for reuse, so that a steady workload stops allocating.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "serrate/abi/backend.hpp"

namespace serrate::backend {

/// A block is reused as soon as it is released. That is safe because its next user is queued
/// after its last one, on the same queue. The source may wait for its device, and releasing or
/// reusing a block never waits for the source.
class CachingPool final : public abi::Pool {
 public:
  /// Where blocks come from. `obtain` gives null when there is no room.
  struct Source {
    std::function<void*(std::size_t bytes)> obtain;
    std::function<void(void* address, std::size_t bytes)> give_back;
    std::function<void()> flush;
  };

  CachingPool(Source source, std::atomic<Index>* allocations)
      : source_(std::move(source)), allocations_(allocations) {}
  CachingPool(const CachingPool&) = delete;
  CachingPool& operator=(const CachingPool&) = delete;
  ~CachingPool() override { trim(); }

  void* allocate(std::size_t bytes) override {
    const std::size_t size = size_class(bytes);
    std::unique_lock lock(mutex_);
    if (Shelf& shelf = shelves_[size]; !shelf.blocks.empty()) {
      void* address = shelf.blocks.back();
      shelf.blocks.pop_back();
      count_in_use(size);
      return address;
    }
    // Sizes that are never asked for again must not pile up.
    const std::size_t most_kept = slack + 3 * std::max(most_in_use_, in_use_ + size) - size;
    lock.unlock();

    const std::scoped_lock source_lock(source_mutex_);
    evict_down_to(most_kept);
    void* address = source_.obtain(size);
    if (address == nullptr) return nullptr;
    if (allocations_ != nullptr) ++*allocations_;
    lock.lock();
    reserved_ += size;
    count_in_use(size);
    return address;
  }

  void release(void* address, std::size_t bytes) noexcept override {
    const std::size_t size = size_class(bytes);
    const std::scoped_lock lock(mutex_);
    Shelf& shelf = shelves_[size];
    shelf.blocks.push_back(address);
    shelf.last_use = ++clock_;
    in_use_ -= size;
  }

  void trim() noexcept override {
    const std::scoped_lock source_lock(source_mutex_);
    evict_down_to(0);
    source_.flush();
    const std::scoped_lock lock(mutex_);
    most_in_use_ = in_use_;
  }

  std::size_t reserved() const override { return reserved_; }

 private:
  static constexpr std::size_t slack = std::size_t{64} << 20U;

  struct Shelf {
    std::vector<void*> blocks;
    std::uint64_t last_use = 0;
  };

  /// Rounds up by at most an eighth, so that similar sizes share blocks.
  static std::size_t size_class(std::size_t bytes) {
    constexpr std::size_t smallest = 256;
    const std::size_t step = std::max(std::bit_floor(bytes) / 8, smallest);
    return (std::max(bytes, smallest) + step - 1) / step * step;
  }

  void count_in_use(std::size_t size) {
    in_use_ += size;
    most_in_use_ = std::max(most_in_use_, in_use_);
  }

  void evict_down_to(std::size_t target) {
    std::unique_lock lock(mutex_);
    while (reserved_ > std::max(target, in_use_)) {
      auto& [size, shelf] = *std::ranges::min_element(shelves_, {}, [](const auto& entry) {
        return entry.second.blocks.empty() ? UINT64_MAX : entry.second.last_use;
      });
      void* address = shelf.blocks.back();
      shelf.blocks.pop_back();
      reserved_ -= size;
      lock.unlock();
      source_.give_back(address, size);
      lock.lock();
    }
  }

  Source source_;
  std::atomic<Index>* allocations_;
  std::mutex source_mutex_;  // Taken before `mutex_`.
  std::mutex mutex_;
  std::map<std::size_t, Shelf> shelves_;
  std::atomic<std::size_t> reserved_ = 0;
  std::size_t in_use_ = 0;
  std::size_t most_in_use_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace serrate::backend

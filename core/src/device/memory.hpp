// Buffers, and the accounting behind a device's memory limit.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "device/ended_loans.hpp"
#include "serrate/abi/backend.hpp"
#include "serrate/device.hpp"

namespace serrate::detail {

/// Numbers in one device's memory. Even an empty buffer has one readable element.
struct Buffer {
  std::shared_ptr<void> memory;
  DType dtype = DType::int64;
  Index size = 0;

  explicit operator bool() const { return memory != nullptr; }

  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(memory.get());
  }

  [[nodiscard]] void* at(Index i) const { return data<std::byte>() + i * item_size(dtype); }
  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(size * item_size(dtype));
  }

  /// Shares `count` items from `first`, which must be one of them.
  [[nodiscard]] Buffer part(Index first, Index count) const {
    return {std::shared_ptr<void>(memory, at(first)), dtype, count};
  }
};

/// The memory of one device, over all its streams. Lasts as long as the process.
///
/// The CPU and the GPUs that use the host's memory are *sharers*: each has its own limit, and
/// together they stay within what the host allows.
class DeviceMemory {
 public:
  /// @throws DeviceError if the device cannot be used.
  static DeviceMemory& of(Device device);

  /// The bytes for `count` items and at least one; too many to allocate on overflow.
  static Index bytes_for(DType dtype, Index count);

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] Index limit() const { return limit_; }
  void set_limit(std::optional<std::size_t> bytes);

  /// Memory from `queue`'s pool, or null if the limit or the device leaves no room.
  std::shared_ptr<void> try_allocate(const std::shared_ptr<abi::Queue>& queue, Index bytes);

  /// CPU memory that the calling thread can fill at once.
  /// @throws MemoryError
  Buffer allocate_for_caller(DType dtype, Index count);

  /// Counts memory that came from elsewhere towards the limit, while the result or a part of it
  /// lasts.
  /// @throws MemoryError
  Buffer account(const Buffer& buffer);
  /// The same, after waiting for queued work to free memory if there is too little.
  Buffer account_for_caller(const Buffer& buffer);

  [[noreturn]] void refuse(Index bytes) const;

  void add(const std::shared_ptr<abi::Queue>& queue);
  /// Gives back the spare blocks of this device's pools, and of its sharers'.
  void trim();

  [[nodiscard]] EndedLoans& ended_loans() { return ended_loans_; }
  /// Frees the ended loans of this device and of its sharers. May wait for those devices.
  void reclaim();
  static void reclaim_everywhere();

 private:
  DeviceMemory(Device device, Index capacity, bool is_sharer)
      : device_(device), capacity_(capacity), is_sharer_(is_sharer), limit_(capacity) {}

  /// This device, and the others that draw on the same memory.
  std::vector<DeviceMemory*> sharers();
  /// The bytes that can still be charged.
  [[nodiscard]] Index room() const;
  [[nodiscard]] bool pools_hold_too_much();
  [[nodiscard]] std::size_t reserved();
  bool try_charge(Index bytes);
  void discharge(Index bytes);
  std::vector<std::shared_ptr<abi::Queue>> queues();

  Device device_;
  Index capacity_;
  bool is_sharer_;
  std::atomic<Index> limit_;
  std::atomic<Index> in_use_ = 0;
  std::mutex mutex_;
  std::vector<std::weak_ptr<abi::Queue>> queues_;
  EndedLoans ended_loans_;
};

}  // namespace serrate::detail

// A GPU's memory that another library has given back, and that its kernels may still be using.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "serrate/abi/backend.hpp"

namespace serrate::detail {

/// Only a wait for the whole device shows that such kernels have ended, since they may be on any
/// stream. That wait disturbs the device's other users, so the end of a loan makes no call to the
/// device, and one later wait serves many loans. Any thread may use this.
class EndedLoans {
 public:
  /// Keeps `memory` until the next `reclaim`. `queue` has an `interop`.
  void add(std::shared_ptr<abi::Queue> queue, std::shared_ptr<const void> memory, Index bytes);

  /// Whether more than `bytes` are kept, or very many loans.
  [[nodiscard]] bool exceed(Index bytes) const;

  /// If any loans have ended, waits for the device and then lets go of their memory.
  void reclaim();

 private:
  struct Ended {
    std::shared_ptr<abi::Queue> queue;
    std::shared_ptr<const void> memory;
    Index bytes;
  };

  mutable std::mutex mutex_;
  std::deque<Ended> kept_;
  Index bytes_ = 0;
  std::uint64_t reclaimed_ = 0;  // The loans that have left the front of `kept_`.
};

}  // namespace serrate::detail

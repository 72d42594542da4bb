#include "device/ended_loans.hpp"

#include <utility>
#include <vector>

#include "device/hooks.hpp"
#include "device/process.hpp"
#include "device/waiting.hpp"

namespace serrate::detail {

void EndedLoans::add(std::shared_ptr<abi::Queue> queue, std::shared_ptr<const void> memory,
                     Index bytes) {
  // Nothing would use the memory again, and a fork's copy of the mutex may be locked.
  if (has_shut_down || is_forked()) return;
  const std::scoped_lock lock(mutex_);
  kept_.push_back({std::move(queue), std::move(memory), bytes});
  bytes_ += bytes;
}

bool EndedLoans::exceed(Index bytes) const {
  constexpr std::size_t most_loans = 1024;
  const std::scoped_lock lock(mutex_);
  return bytes_ > bytes || kept_.size() > most_loans;
}

void EndedLoans::reclaim() {
  // Freed after the lock, since freeing may run another library's deleter.
  std::vector<Ended> freed;
  std::unique_lock lock(mutex_);
  if (kept_.empty()) return;
  // The loans stay listed during the wait, so that another thread that needs their memory waits
  // too.
  const std::uint64_t covered = reclaimed_ + kept_.size();
  {
    const std::shared_ptr<abi::Queue> queue = kept_.front().queue;
    lock.unlock();
    const Unlocked unlocked;
    queue->interop()->finish_device();
  }
  lock.lock();
  for (; reclaimed_ < covered; ++reclaimed_) {
    bytes_ -= kept_.front().bytes;
    freed.push_back(std::move(kept_.front()));
    kept_.pop_front();
  }
}

}  // namespace serrate::detail

#include "stream/lookout.hpp"

#include <utility>

namespace serrate::detail {

Lookout::Lookout(abi::Queue& queue, Mailbox& mailbox)
    : thread_([this, &queue, &mailbox] { serve(queue, mailbox); }) {}

Lookout::~Lookout() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Lookout::watch(std::shared_ptr<abi::Fence> fence) {
  {
    const std::scoped_lock lock(mutex_);
    next_ = std::move(fence);
  }
  changed_.notify_one();
}

void Lookout::serve(abi::Queue& queue, Mailbox& mailbox) {
  for (bool attached = false;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopping_ || next_; });
    if (stopping_) return;
    const std::shared_ptr<abi::Fence> fence = std::exchange(next_, nullptr);
    lock.unlock();
    try {
      // Otherwise the vendor's runtime would start on its first device.
      if (!std::exchange(attached, true)) queue.attach();
      fence->sleep();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The worker meets the same failure when it looks at the fence.
    }
    mailbox.sound_alarm();
  }
}

}  // namespace serrate::detail

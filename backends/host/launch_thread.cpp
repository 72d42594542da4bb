#include "backends/host/launch_thread.hpp"

#include <algorithm>
#include <utility>

namespace serrate::backend {

LaunchThread::LaunchThread() : thread_([this] { serve(); }) {}

LaunchThread::~LaunchThread() { stop(); }

LaunchThread::Ticket LaunchThread::push(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  const Ticket ticket = ++issued_;
  lock.unlock();
  queued_.notify_one();
  return ticket;
}

void LaunchThread::sleep_until(Ticket ticket) {
  std::unique_lock lock(mutex_);
  while (!reached(ticket)) {
    awaited_ = std::min(awaited_, ticket);
    progressed_.wait(lock);
  }
}

void LaunchThread::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  queued_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void LaunchThread::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    queued_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    lock.lock();
    // A sleeper that woke after every task would take a core from the next kernel.
    if (++ended_ >= awaited_) {
      awaited_ = UINT64_MAX;
      progressed_.notify_all();
    }
  }
}

}  // namespace serrate::backend

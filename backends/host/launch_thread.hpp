// The thread that starts Kokkos and launches every threaded kernel, in order. One thread for all
// streams keeps the cores from being shared.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace serrate::backend {

class LaunchThread {
 public:
  /// Counts the tasks that have been queued, from 1.
  using Ticket = std::uint64_t;

  LaunchThread();
  LaunchThread(const LaunchThread&) = delete;
  LaunchThread& operator=(const LaunchThread&) = delete;
  ~LaunchThread();

  /// Queues a task that does not throw.
  Ticket push(std::function<void()> task);
  bool reached(Ticket ticket) const { return ended_.load(std::memory_order_acquire) >= ticket; }
  void sleep_until(Ticket ticket);

  /// Ends the thread once its tasks have.
  void stop();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable progressed_;
  std::deque<std::function<void()>> tasks_;
  Ticket issued_ = 0;
  Ticket awaited_ = UINT64_MAX;
  std::atomic<Ticket> ended_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace serrate::backend

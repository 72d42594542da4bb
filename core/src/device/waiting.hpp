// How threads wait: the policy of a stream, and a one-time event that obeys it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "serrate/stream.hpp"
#include "support/trace.hpp"

namespace serrate::detail {

/// The waiting of one thread under a policy.
class Poller {
 public:
  explicit Poller(std::chrono::microseconds brief_spin);

  /// Called between two polls. False once the thread should sleep instead, or at `deadline`.
  bool goes_on(WaitPolicy policy, Clock::time_point deadline);

 private:
  Clock::time_point last_offer_;
  Clock::time_point brief_end_;
};

struct Patience {
  std::atomic<WaitPolicy> policy;
  std::chrono::microseconds brief_spin;

  /// Polls `ready` for as long as the policy allows, and at most until `deadline`. If that gives
  /// false before the deadline, the caller should sleep.
  template <class Ready>
  bool spin(const Ready& ready, Clock::time_point deadline = Clock::time_point::max()) const {
    if (ready()) return true;
    for (Poller poller(brief_spin); poller.goes_on(policy, deadline);) {
      if (ready()) return true;
    }
    return false;
  }
};

/// While one lasts, the host language's lock is released; see `WaitHooks`.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

  /// Throws if the user has interrupted the wait.
  void poll() const;

 private:
  void* token_;
};

class Event {
 public:
  /// Without `patience`, a waiter sleeps at once.
  explicit Event(std::shared_ptr<const Patience> patience) : patience_(std::move(patience)) {}

  [[nodiscard]] bool is_set() const { return set_.load(std::memory_order_acquire); }
  void set();
  [[nodiscard]] const std::shared_ptr<const Patience>& patience() const { return patience_; }

  /// Waits on a caller's thread, which the user may interrupt. False at the deadline.
  bool wait(Clock::time_point deadline = Clock::time_point::max());

  /// Waits on a thread of serrate's own, or in a destructor.
  void wait_uninterrupted();

  /// Calls `action`, which must be quick, on the thread that sets the event; now if it is set.
  void when_set(std::function<void()> action);

 private:
  bool wait_until(Clock::time_point deadline, bool may_spin);

  std::shared_ptr<const Patience> patience_;
  std::atomic<bool> set_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::function<void()>> actions_;
};

/// Counts, logs and traces a wait that the contract calls a read.
class CallerWait {
 public:
  CallerWait(const char* reader, CallSite where);

 private:
  TraceSpan span_;
};

}  // namespace serrate::detail

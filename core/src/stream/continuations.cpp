#include "stream/continuations.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "device/allowance.hpp"
#include "device/counters.hpp"
#include "device/process.hpp"

namespace serrate::detail {
namespace {

class Continuations {
 public:
  void make_room() {
    std::unique_lock lock(mutex_);
    while (is_full() && thread_.get_id() != std::this_thread::get_id()) {
      if (!next_end_) next_end_ = std::make_shared<Event>(nullptr);
      const std::shared_ptr<Event> awaited = next_end_;
      lock.unlock();
      const TraceSpan span({"back-pressure", "wait", {}});
      awaited->wait();
      lock.lock();
    }
  }

  void add(Event& event, std::function<void()> task, Weight weight) {
    // Moved on, so that what the user captured is never destroyed on a stream's worker.
    const auto held = std::make_shared<Task>(Task{std::move(task)});
    {
      const std::scoped_lock lock(mutex_);
      // The task may also keep what was made since the one before, such as its work's inputs.
      const Index in_use = counters().bytes_in_use;
      const Index growth = unfinished_ > 0 ? in_use - bytes_at_last_add_ : 0;
      bytes_at_last_add_ = in_use;
      held->load = double(std::max(weight.bytes, growth)) / double(weight.allowed);
      load_ += held->load;
      ++unfinished_;
      if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    }
    event.when_set([this, held] {
      const std::scoped_lock lock(mutex_);
      ready_.push_back(std::exchange(*held, {}));
      changed_.notify_one();
    });
  }

  void finish() {
    {
      const std::scoped_lock lock(mutex_);
      ending_ = true;
      changed_.notify_one();
    }
    const Unlocked unlocked;
    if (thread_.joinable() && thread_.get_id() != std::this_thread::get_id()) thread_.join();
  }

 private:
  struct Task {
    std::function<void()> run;
    /// Its share of the memory that waiting continuations may keep.
    double load = 0;
  };

  /// Light continuations that only wait for their work are bounded by that work's own stream.
  [[nodiscard]] bool is_full() const {
    constexpr Index most_unfinished = 256;
    const bool is_behind = is_running_ || !ready_.empty();
    return (unfinished_ >= 2 && load_ >= 1) || (unfinished_ >= most_unfinished && is_behind);
  }

  void serve() {
    use_all_cores();
    name_thread_track("continuations");
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !ready_.empty() || (ending_ && unfinished_ == 0); });
      if (ready_.empty()) return;
      Task task = std::move(ready_.front());
      ready_.pop_front();
      is_running_ = true;
      lock.unlock();
      std::exchange(task.run, nullptr)();
      lock.lock();
      is_running_ = false;
      load_ = --unfinished_ > 0 ? load_ - task.load : 0;
      if (next_end_) std::exchange(next_end_, nullptr)->set();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> ready_;
  std::shared_ptr<Event> next_end_;
  Index unfinished_ = 0;
  double load_ = 0;
  Index bytes_at_last_add_ = 0;
  bool is_running_ = false;
  bool ending_ = false;
  std::thread thread_;
};

Continuations& continuations() {
  static auto* const instance = new Continuations;
  return *instance;
}

}  // namespace

void make_room_for_continuation() {
  require_running();
  continuations().make_room();
}

void continue_after(Event& event, std::function<void()> task, Weight weight) {
  require_running();
  continuations().add(event, std::move(task), weight);
}

void finish_continuations() { continuations().finish(); }

}  // namespace serrate::detail

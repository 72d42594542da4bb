#include "stream/continuations.hpp"

#include <deque>
#include <utility>

#include "device/allowance.hpp"
#include "device/process.hpp"

namespace serrate::detail {
namespace {

class Continuations {
 public:
  void add(Event& event, std::function<void()> task) {
    {
      const std::scoped_lock lock(mutex_);
      ++unfinished_;
      if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    }
    // Moved on, so that what the user captured is never destroyed on a stream's worker.
    event.when_set([this, held = std::make_shared<std::function<void()>>(std::move(task))] {
      const std::scoped_lock lock(mutex_);
      ready_.push_back(std::exchange(*held, nullptr));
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
  void serve() {
    use_all_cores();
    name_thread_track("continuations");
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !ready_.empty() || (ending_ && unfinished_ == 0); });
      if (ready_.empty()) return;
      std::function<void()> task = std::move(ready_.front());
      ready_.pop_front();
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      --unfinished_;
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> ready_;
  Index unfinished_ = 0;
  bool ending_ = false;
  std::thread thread_;
};

Continuations& continuations() {
  static auto* const instance = new Continuations;
  return *instance;
}

}  // namespace

void continue_after(Event& event, std::function<void()> task) {
  require_running();
  continuations().add(event, std::move(task));
}

void finish_continuations() { continuations().finish(); }

}  // namespace serrate::detail

#include "files/readers.hpp"

#include <arrow/util/thread_pool.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <utility>

#include "device/allowance.hpp"
#include "device/process.hpp"
#include "support/trace.hpp"

namespace serrate::detail {
namespace {

using arrow::internal::ThreadPool;

/// The process's reading threads. They come to rest at exit, before Arrow's own state ends.
class Threads {
 public:
  static Threads& instance() {
    static auto* const threads = new Threads;
    return *threads;
  }

  [[nodiscard]] bool is_ending() const { return is_ending_; }

  /// False if no thread will run `job`. At least `width` jobs can run at once.
  bool start(std::function<void()> job, int width) {
    const std::scoped_lock lock(mutex_);
    if (is_ending_ || !pool_) return false;
    if (width > pool_->GetCapacity() && !pool_->SetCapacity(width).ok()) return false;
    try {
      return pool_->Spawn(std::move(job)).ok();
    } catch (const std::system_error&) {
      return false;
    }
  }

 private:
  Threads() : pool_(ThreadPool::MakeEternal(allowed_threads()).ValueOr(nullptr)) {
    static_cast<void>(std::atexit([] {
      Threads& threads = instance();
      if (is_forked() || !threads.pool_) return;
      {
        const std::scoped_lock lock(threads.mutex_);
        threads.is_ending_ = true;
      }
      threads.pool_->WaitForIdle();
    }));
  }

  std::mutex mutex_;
  std::shared_ptr<ThreadPool> pool_;
  std::atomic<bool> is_ending_ = false;
};

/// What the threads of one `for_each` share. It may outlast the call, and `work` does not.
struct Loop {
  const std::function<void(Index)>* work = nullptr;
  std::mutex mutex;
  std::condition_variable rested;
  Index next = 0;
  Index end = 0;
  int running = 0;
  Index failed = INT64_MAX;
  std::exception_ptr failure;

  bool step() {
    std::unique_lock lock(mutex);
    if (next >= end) return false;
    const Index number = next++;
    ++running;
    lock.unlock();
    std::exception_ptr thrown;
    try {
      (*work)(number);
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (thrown && number < failed) {
      failed = number;
      failure = thrown;
      end = 0;
    }
    if (--running == 0) rested.notify_all();
    return true;
  }

  void close() {
    std::unique_lock lock(mutex);
    end = 0;
    rested.wait(lock, [this] { return running == 0; });
  }
};

}  // namespace

int default_readers() { return allowed_threads() > 1 ? allowed_threads() : 0; }

void Readers::post(Index turn, std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.emplace(turn, std::move(task));
  if (serving_ < threads_ &&
      Threads::instance().start([self = shared_from_this()] { self->serve(); }, threads_)) {
    ++serving_;
  }
}

void Readers::serve() {
  thread_local bool is_set_up = false;
  if (!std::exchange(is_set_up, true)) {
    use_all_cores();
    name_thread_track("reader");
  }
  while (true) {
    std::unique_lock lock(mutex_);
    if (tasks_.empty() || Threads::instance().is_ending()) {
      --serving_;
      return;
    }
    const auto task = tasks_.extract(tasks_.begin());
    lock.unlock();
    task.mapped()();
  }
}

bool Readers::help() {
  std::unique_lock lock(mutex_);
  if (serving_ > 0 || tasks_.empty()) return false;
  const auto task = tasks_.extract(tasks_.begin());
  lock.unlock();
  task.mapped()();
  return true;
}

void Readers::for_each(Index count, const std::function<void(Index)>& work,
                       const std::function<void()>& poll) {
  const auto loop = std::make_shared<Loop>();
  loop->work = &work;
  loop->end = count;
  try {
    for (Index helpers = 1; helpers < std::min<Index>(count, threads_); ++helpers) {
      post(INT64_MIN, [loop] {
        while (loop->step()) {
        }
      });
    }
    while (loop->step()) poll();
  } catch (...) {
    loop->close();
    throw;
  }
  loop->close();
  if (loop->failure) std::rethrow_exception(loop->failure);
}

}  // namespace serrate::detail

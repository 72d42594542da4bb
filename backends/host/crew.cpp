#include "backends/host/crew.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include "serrate/abi/polling.hpp"

namespace serrate::backend {
namespace {

using Clock = std::chrono::steady_clock;

/// How long a helper polls for the next loop: enough for the worker to read a size and launch.
constexpr std::chrono::microseconds linger(500);

/// How long the launching thread polls for the last blocks. After that it frees its core, which may
/// be what their thread lacks.
constexpr std::chrono::microseconds patience(150);

}  // namespace

// Not std::atomic::wait, which first yields, and so gives a busy process a whole time slice.
void Crew::Signal::sleep_while(std::uint32_t seen) {
  ++sleepers_;
  while (value_ == seen) syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, seen, nullptr);
  --sleepers_;
}

void Crew::Signal::advance(int threads_to_wake) {
  ++value_;
  if (sleepers_ > 0) syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, threads_to_wake);
}

std::optional<int> Crew::Portion::take(bool is_owner) {
  for (Blocks left = blocks; left.first < left.last;) {
    const Blocks rest{left.first + (is_owner ? 1 : 0), left.last - (is_owner ? 0 : 1)};
    if (blocks.compare_exchange_weak(left, rest)) return is_owner ? left.first : rest.last;
  }
  return std::nullopt;
}

Crew::Crew(int threads) : portions_(threads) {
  try {
    for (int rank = 1; rank < threads; ++rank) {
      std::thread& helper = helpers_.emplace_back(&Crew::help, this, rank);
      pthread_setname_np(helper.native_handle(), "serrate kernel");
    }
  } catch (const std::system_error& error) {
    dismiss();
    throw std::system_error(error.code(), "cannot start its threads; lower OMP_NUM_THREADS");
  }
}

Crew::~Crew() { dismiss(); }

void Crew::dismiss() {
  is_dismissed_ = true;
  started_.advance(size());
  for (std::thread& helper : helpers_) helper.join();
}

void Crew::share(int blocks, const std::function<void(int)>& body) {
  if (blocks == 0) return;
  const std::uint32_t ended = ended_.value();
  body_ = &body;
  unfinished_ = blocks;
  const auto boundary = [&](std::int64_t rank) {
    return static_cast<std::int32_t>((rank * blocks + size() - 1) / size());
  };
  for (int rank = 0; rank < size(); ++rank) {
    portions_[rank].blocks.store({boundary(rank), boundary(rank + 1)}, std::memory_order_release);
  }
  started_.advance(std::min(blocks, size()));
  take_blocks(0);

  const Clock::time_point deadline = Clock::now() + patience;
  while (ended_.value() == ended) {
    if (Clock::now() >= deadline) ended_.sleep_while(ended);
  }
  if (has_failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Crew::help(int rank) {
  for (std::uint32_t seen = started_.value(); !is_dismissed_; seen = started_.value()) {
    take_blocks(rank);
    const Clock::time_point deadline = Clock::now() + linger;
    while (started_.value() == seen) {
      if (Clock::now() >= deadline || !abi::offer_core()) started_.sleep_while(seen);
    }
  }
}

void Crew::take_blocks(int rank) {
  for (int step = 0; step < size(); ++step) {
    Portion& portion = portions_[(rank + step) % size()];
    int done = 0;
    while (const std::optional<int> block = portion.take(step == 0)) {
      try {
        (*body_)(*block);
      } catch (...) {
        if (!has_failed_.exchange(true)) failure_ = std::current_exception();
      }
      ++done;
    }
    if (done > 0 && unfinished_.fetch_sub(done) == done) ended_.advance(1);
  }
}

}  // namespace serrate::backend

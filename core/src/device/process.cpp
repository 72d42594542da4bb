#include "device/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "device/modules.hpp"
#include "serrate/error.hpp"
#include "stream/continuations.hpp"
#include "stream/stream_state.hpp"
#include "support/trace.hpp"

namespace serrate {
namespace detail {
namespace {

std::atomic<bool> forked = false;
std::atomic<bool> ending = false;
std::atomic<bool> ended = false;

}  // namespace

void shut_down_at_exit() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { forked = true; }); });
  static_cast<void>(std::atexit(&shut_down));
}

bool is_forked() { return forked.load(std::memory_order_relaxed); }

void require_running() {
  if (is_forked()) {
    raise({.kind = ErrorKind::device,
           .cause = "serrate cannot be used in a process that was forked after its first use",
           .hint = "start processes with 'spawn' or 'forkserver', or fork before using serrate"});
  }
  if (ended.load(std::memory_order_relaxed)) {
    raise({.kind = ErrorKind::device, .cause = "serrate has shut down"});
  }
}

}  // namespace detail

void shut_down() {
  if (detail::is_forked() || detail::ending.exchange(true)) return;
  detail::StreamState::drain_all();
  detail::finish_continuations();
  detail::ended = true;
  detail::StreamState::close_all();
  detail::shut_down_modules();
  detail::finish_trace();
}

}  // namespace serrate

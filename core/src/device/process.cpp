#include "device/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "device/hooks.hpp"
#include "serrate/error.hpp"
#include "serrate/stream.hpp"

namespace serrate::detail {
namespace {

std::atomic<bool> forked = false;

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
  if (has_shut_down.load(std::memory_order_relaxed)) {
    raise({.kind = ErrorKind::device, .cause = "serrate has shut down"});
  }
}

}  // namespace serrate::detail

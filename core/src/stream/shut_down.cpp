#include "device/hooks.hpp"
#include "device/modules.hpp"
#include "device/process.hpp"
#include "stream/continuations.hpp"
#include "stream/stream_state.hpp"
#include "support/trace.hpp"

namespace serrate {

void shut_down() {
  static std::atomic<bool> has_begun = false;
  if (detail::is_forked() || has_begun.exchange(true)) return;
  detail::StreamState::drain_all();
  detail::finish_continuations();
  detail::has_shut_down = true;
  detail::DeviceMemory::reclaim_everywhere();
  detail::StreamState::close_all();
  detail::shut_down_modules();
  detail::finish_trace();
}

}  // namespace serrate

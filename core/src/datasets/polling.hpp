#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace serrate::detail {

/// Waits for `is_done` with pauses that grow, since MPI's own waits would occupy a core.
template <class Test>
void poll_until(const Test& is_done) {
  using std::chrono::microseconds;
  for (microseconds pause(20); !is_done(); pause = std::min(2 * pause, microseconds(1000)))
    std::this_thread::sleep_for(pause);
}

}  // namespace serrate::detail

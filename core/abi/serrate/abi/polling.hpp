// Polling that gives way to other threads, for the core's waits and the CPU backend's.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace serrate::abi {

/// Lets any other thread that is ready run on this core, which may be the thread that the caller is
/// polling for. False if the caller should sleep instead: a busy thread has lately kept the core
/// for a whole time slice, and the scheduler interrupts such a thread only for one that wakes up.
inline bool offer_core() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds time_slice(500);
  constexpr Clock::duration longest_pause = std::chrono::milliseconds(100);
  thread_local Clock::time_point crowded_until;

  const Clock::time_point before = Clock::now();
  if (before < crowded_until) return false;
  std::this_thread::yield();
  const Clock::time_point after = Clock::now();
  if (after - before < time_slice) return true;
  crowded_until = after + std::min(32 * (after - before), longest_pause);
  return false;
}

}  // namespace serrate::abi

// The thread on which users' continuations run.
#pragma once

#include <functional>

#include "device/waiting.hpp"

namespace serrate::detail {

/// The memory that a continuation is taken to keep alive until it has run.
struct Weight {
  Index bytes = 0;
  /// How much all the continuations that are waiting may keep together.
  Index allowed = Index{1} << 30;
};

/// Back-pressure: waits while too many continuations are unfinished, or they keep too much memory.
/// A continuation that adds another never waits.
void make_room_for_continuation();

/// Runs `task`, which does not throw, once `event` is set. Does not wait.
void continue_after(Event& event, std::function<void()> task, Weight weight = {});

/// Waits for every continuation, those that others add too, and ends the thread.
void finish_continuations();

}  // namespace serrate::detail

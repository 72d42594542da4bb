// The thread on which users' continuations run.
#pragma once

#include <functional>

#include "device/waiting.hpp"

namespace serrate::detail {

/// Runs `task`, which does not throw, once `event` is set.
void continue_after(Event& event, std::function<void()> task);

/// Waits for every continuation, those that others add too, and ends the thread.
void finish_continuations();

}  // namespace serrate::detail

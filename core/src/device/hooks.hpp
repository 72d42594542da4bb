// What the streams do for the layer beneath them.
#pragma once

#include <atomic>

namespace serrate::detail {

/// Waits for all queued work, and so for the memory that the work frees. Null until a stream
/// starts.
inline std::atomic<void (*)()> wait_for_streams = nullptr;

/// Set by `shut_down`, once no more work may start.
inline std::atomic<bool> has_shut_down = false;

}  // namespace serrate::detail

// The life of the process: forks and exit.
#pragma once

namespace serrate::detail {

/// Arranges for `shut_down` to run at exit, before whatever a backend has registered so far.
void shut_down_at_exit();

/// Whether this process is a fork of one that had used serrate, and so has none of its threads.
bool is_forked();

/// @throws DeviceError after a fork or `shut_down`.
void require_running();

}  // namespace serrate::detail

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "serrate/call_site.hpp"
#include "serrate/device.hpp"

namespace serrate {

namespace detail {
class StreamState;
class Gate;
struct Access;
}  // namespace detail

/// How a thread waits for a stream.
enum class WaitPolicy : std::uint8_t {
  automatic,  ///< Spins briefly, then sleeps.
  spin,       ///< Lowest latency; occupies a core.
  yield,      ///< Polls, but lets other threads have the core.
  sleep,      ///< Uses no CPU.
};

/// `"auto"`, `"spin"`, `"yield"` or `"sleep"`.
/// @throws ValueError for any other name.
[[nodiscard]] WaitPolicy parse_wait_policy(std::string_view name);
[[nodiscard]] std::string_view to_string(WaitPolicy policy);

/// Work that runs in order on one device, behind a worker thread. A handle: copies name the same
/// stream, and any thread may use it. The stream ends, after its work, with the last handle or
/// array that uses it, and logs the errors that nothing has raised.
class Stream {
 public:
  /// Starts a new stream.
  /// @throws DeviceError if the device cannot be used.
  explicit Stream(Device device);

  [[nodiscard]] Device device() const;

  /// Waits for all started work, and for the checks of every operation so far.
  /// @throws Error the earliest error of this stream that nothing has raised yet.
  void synchronize(CallSite where = Here::current()) const;

  /// Applies to callers and to the worker.
  void set_wait_policy(WaitPolicy policy) const;
  [[nodiscard]] WaitPolicy wait_policy() const;

  bool operator==(const Stream&) const = default;

 private:
  friend detail::Access;
  explicit Stream(std::shared_ptr<detail::StreamState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::StreamState> state_;
};

/// The stream on which this thread's operations on `device` run: that of the innermost
/// `StreamScope`, or else the device's default stream, which all threads share.
[[nodiscard]] Stream current_stream(Device device);

/// Makes a stream current for its device, on this thread, while the scope lasts. An array from
/// another stream of the device may be used on it, and is ordered by a wait on the device.
class StreamScope {
 public:
  explicit StreamScope(Stream stream);
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope();

 private:
  Stream stream_;
};

/// Holds back all the work that is started on a stream after it, until it opens or is destroyed.
/// A test can thus prove that a call does not wait, with no clock.
class StreamGate {
 public:
  explicit StreamGate(Stream stream);
  StreamGate(const StreamGate&) = delete;
  StreamGate& operator=(const StreamGate&) = delete;
  ~StreamGate() { open(); }

  void open();

 private:
  Stream stream_;
  std::shared_ptr<detail::Gate> gate_;
};

/// `Stream::synchronize` for the current stream of each device in use.
void synchronize(CallSite where = Here::current());

/// Sets the policy of the current streams, and of the streams that start later.
void set_wait_policy(WaitPolicy policy);
inline void set_wait_policy(std::string_view name) { set_wait_policy(parse_wait_policy(name)); }

/// Lets a host language release its lock while a caller waits, and interrupt the wait.
struct WaitHooks {
  /// Called before a wait; the result is passed to the other two.
  void* (*enter)();
  /// Called several times a second. It may throw to abandon the wait, but not the work.
  void (*poll)(void*);
  void (*leave)(void*);
};

/// Call it once, before any other thread uses serrate.
void set_wait_hooks(WaitHooks hooks);

/// Finishes all work and continuations and ends every stream, as happens at exit. Arrays can only
/// be destroyed afterwards.
void shut_down();

}  // namespace serrate

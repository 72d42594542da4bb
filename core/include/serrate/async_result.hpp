#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>

#include "serrate/call_site.hpp"

namespace serrate {

namespace detail {
struct ResultState;
struct Access;
}  // namespace detail

/// Work that has been started, on any backend: its fence and its errors. A handle, which any
/// thread may use. `evaluate` gives one for arrays, values and copies.
class AsyncResult {
 public:
  /// A result that has already succeeded.
  AsyncResult();

  /// Whether the work has ended, well or not. Neither waits nor throws.
  [[nodiscard]] bool is_ready() const;

  /// Waits for the work.
  /// @throws Error the earliest error that it depends on, each time.
  void wait(CallSite where = Here::current()) const;

  /// As `wait`, but gives up after `timeout` and then returns false.
  [[nodiscard]] bool wait_for(std::chrono::duration<double> timeout,
                              CallSite where = Here::current()) const;

  /// Runs `continuation` after the work, if it succeeds. The result carries the work's error or
  /// what `continuation` throws. Continuations run one at a time on a thread of serrate's own,
  /// never a driver's or a stream's, so they may start and read arrays. A caller that is far ahead
  /// of its continuations waits here.
  AsyncResult then(std::function<void()> continuation) const;

  /// As above, but runs after a failure too, and is given this result to inspect with `wait`.
  AsyncResult then(std::function<void(const AsyncResult&)> continuation) const;

 private:
  friend detail::Access;
  explicit AsyncResult(std::shared_ptr<detail::ResultState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ResultState> state_;
};

/// A result that is ready when all of `results` are, and carries the earliest of their errors.
[[nodiscard]] AsyncResult when_all(std::span<const AsyncResult> results);
[[nodiscard]] inline AsyncResult when_all(std::initializer_list<AsyncResult> results) {
  return when_all(std::span(results));
}

}  // namespace serrate

#include <algorithm>
#include <utility>

#include "device/process.hpp"
#include "stream/continuations.hpp"
#include "stream/result_state.hpp"
#include "support/access.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate {
namespace detail {
namespace {

/// Calls `action` once every event is set.
void after_all(const std::vector<std::shared_ptr<Event>>& events,
               const std::function<void()>& action) {
  const auto left = std::make_shared<std::atomic<std::size_t>>(events.size() + 1);
  const auto count_down = [left, action] {
    if (--*left == 0) action();
  };
  for (const auto& event : events) event->when_set(count_down);
  count_down();
}

/// A result that is waited for as the last of `events` is.
std::shared_ptr<ResultState> pending_result(
    const std::vector<std::shared_ptr<Event>>& events = {}) {
  auto state = std::make_shared<ResultState>();
  state->ended = std::make_shared<Event>(events.empty() ? nullptr : events.back()->patience());
  return state;
}

bool wait_until(const ResultState& state, Clock::time_point deadline, CallSite where) {
  if (!state.ended->is_set()) {
    const CallerWait counted("wait", where);
    if (!state.ended->wait(deadline)) return false;
  }
  if (const FailurePtr failure = state.earliest_failure()) failure->raise_at("wait", where);
  if (state.thrown) {
    state.thrown->raised = true;
    std::rethrow_exception(state.thrown->exception);
  }
  return true;
}

/// `step` runs on the continuations' thread, and fills in the next result.
AsyncResult chain(const ResultState& state, std::function<void(ResultState&)> step) {
  const std::shared_ptr<ResultState> next = pending_result();
  next->weight.allowed = state.weight.allowed;
  make_room_for_continuation();
  auto task = [next, step = std::move(step)]() mutable {
    try {
      std::exchange(step, nullptr)(*next);
    } catch (...) {
      next->thrown = std::make_shared<Thrown>(std::current_exception());
    }
    next->ended->set();
  };
  continue_after(*state.ended, std::move(task), state.weight);
  return Access::wrap(next);
}

}  // namespace

Thrown::~Thrown() {
  if (raised) return;
  std::string what = "an unknown exception";
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    what = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message.
  }
  log(LogLevel::error, text("nothing waited for a continuation that failed: ", what));
}

FailurePtr ResultState::earliest_failure() const {
  FailurePtr first = failure;
  for (const Started& started : work) first = earliest(first, started.failure());
  return first;
}

AsyncResult result_of(std::vector<Started> work, Weight weight) {
  std::vector<std::shared_ptr<Event>> events;
  for (const Started& started : work) {
    if (events.empty() || events.back() != started.completion) events.push_back(started.completion);
  }
  const bool is_one = events.size() == 1;
  auto state = is_one ? std::make_shared<ResultState>() : pending_result(events);
  state->work = std::move(work);
  state->weight = weight;
  if (is_one) {
    state->ended = events[0];
  } else {
    after_all(events, [ended = state->ended] { ended->set(); });
  }
  return Access::wrap(std::move(state));
}

}  // namespace detail

using detail::Access;
using detail::ResultState;

AsyncResult::AsyncResult() : state_(detail::pending_result()) { state_->ended->set(); }

bool AsyncResult::is_ready() const { return state_->ended->is_set(); }

void AsyncResult::wait(CallSite where) const {
  detail::wait_until(*state_, detail::Clock::time_point::max(), where);
}

bool AsyncResult::wait_for(std::chrono::duration<double> timeout, CallSite where) const {
  constexpr double century = 3.2e9;
  const double seconds = timeout.count() > 0 ? std::min(timeout.count(), century) : 0;
  const auto span =
      std::chrono::duration_cast<detail::Clock::duration>(std::chrono::duration<double>(seconds));
  return detail::wait_until(*state_, detail::Clock::now() + span, where);
}

AsyncResult AsyncResult::then(std::function<void()> continuation) const {
  return detail::chain(*state_, [state = state_, run = std::move(continuation)](ResultState& next) {
    next.failure = state->earliest_failure();
    next.thrown = state->thrown;
    if (!next.failure && !next.thrown) run();
  });
}

AsyncResult AsyncResult::then(std::function<void(const AsyncResult&)> continuation) const {
  return detail::chain(*state_,
                       [self = *this, run = std::move(continuation)](ResultState&) { run(self); });
}

AsyncResult when_all(std::span<const AsyncResult> results) {
  detail::require_running();
  std::vector<std::shared_ptr<ResultState>> parts;
  std::vector<std::shared_ptr<detail::Event>> events;
  for (const AsyncResult& result : results) {
    parts.push_back(Access::state(result));
    events.push_back(parts.back()->ended);
  }
  const std::shared_ptr<ResultState> all = detail::pending_result(events);
  for (const auto& part : parts) {
    all->weight = {all->weight.bytes + part->weight.bytes,
                   std::min(all->weight.allowed, part->weight.allowed)};
  }
  detail::after_all(events, [all, parts = std::make_shared<decltype(parts)>(std::move(parts))] {
    for (const auto& part : *parts) {
      all->failure = earliest(all->failure, part->earliest_failure());
      if (!all->thrown) all->thrown = part->thrown;
    }
    all->ended->set();
  });
  return Access::wrap(all);
}

}  // namespace serrate

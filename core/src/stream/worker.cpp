#include "stream/worker.hpp"

#include <algorithm>
#include <utility>

#include "device/allowance.hpp"
#include "device/counters.hpp"
#include "support/text.hpp"

namespace serrate::detail {

void Worker::serve(StreamDevice parts, Mailbox* mailbox) {
  use_all_cores();
  name_thread_track(text("worker ", to_string(parts.memory->device()), ", stream ", parts.id));
  Worker worker(std::move(parts), *mailbox);
  for (bool attached = false;;) {
    try {
      if (!std::exchange(attached, true)) worker.launcher_.queue().attach();
      if (!worker.step()) return;
    } catch (const std::exception&) {
      worker.fail(std::current_exception());
    }
  }
}

bool Worker::step() {
  Mailbox& mailbox = *mailbox_;
  const Patience& patience = *launcher_.stream().patience;
  while (!flights_.empty() && flights_.front().attempt.fence()->reached()) land_oldest();
  // Taken first, so that memory that was retired before a request is free when it ends.
  std::optional<Request> request = mailbox.take_request();
  try {
    launcher_.hold_retired();
    launcher_.tidy();
  } catch (const std::exception&) {
    fail(std::current_exception());
  }

  if (request) {
    const std::shared_ptr<Event> queued = std::move(request->queued);
    run(std::move(*request));
    if (queued) {
      land_checks();
      queued->set();
    }
  } else if (const auto hold = launcher_.oldest_hold(); hold || !flights_.empty()) {
    const auto& fence = flights_.empty() ? hold : flights_.front().attempt.fence();
    if (!patience.spin([&] { return mailbox.has_request() || fence->reached(); })) sleep(fence);
  } else if (mailbox.try_end()) {
    return false;
  } else if (!patience.spin([&] { return mailbox.has_mail(); },
                            Clock::now() + patience.brief_spin)) {
    mailbox.sleep_until_mail();
  }
  return true;
}

void Worker::sleep(const std::shared_ptr<abi::Fence>& fence) {
  // A CPU's fence waits only for serrate's own kernels, whose cores a further thread would take.
  if (launcher_.stream().memory->device() == Device()) return fence->sleep();
  if (!lookout_) lookout_.emplace(launcher_.queue(), *mailbox_);
  lookout_->watch(fence);
  mailbox_->sleep_until_request_or_alarm();
}

void Worker::run(Request request) {
  if (request.gate) {
    land_all();
    request.gate->wait_uninterrupted();
  }
  evaluator_.planner().use(request.passes);
  fly(std::exchange(request.targets, {}), {}, std::move(request.completion), request.loose_checks);
  std::erase_if(request.loose_checks, [](const VerdictPtr& check) {
    return check->is_settled() || check->progress == Verdict::Progress::in_flight;
  });
  if (request.loose_checks.empty()) return;
  while (!flights_.empty() && launcher_.queue().idle()) land_oldest();
  fly({}, request.loose_checks, nullptr);
}

void Worker::fly(const std::vector<std::shared_ptr<Target>>& targets,
                 const std::vector<VerdictPtr>& checks, std::shared_ptr<Completion> completion,
                 std::span<const VerdictPtr> later_checks) {
  if (flights_.size() >= max_flights) land_oldest();
  const auto first_fault =
      static_cast<int>(flights_started_++ % (max_flights + 1)) * Attempt::max_batch;
  Flight flight{Attempt(evaluator_, *mailbox_, first_fault, [this] { land_all(); }),
                std::move(completion)};
  if (!broken_) {
    try {
      flight.attempt.issue(targets, checks, later_checks);
      if (!broken_) {
        flights_.push_back(std::move(flight));
        return;
      }
    } catch (const std::exception&) {
      fail(std::current_exception());
    }
  }
  flight.attempt.abandon(broken_);
  for (const auto& target : targets) {
    if (!target->outcome->is_settled()) target->outcome->settle(broken_);
  }
  if (!flight.completion) return;
  flight.completion->device_failure = broken_;
  flight.completion->set();
}

void Worker::land_oldest() {
  try {
    launcher_.wait(*flights_.front().attempt.fence());
    flights_.front().attempt.finish();
    launcher_.tidy();
  } catch (const std::exception&) {
    return fail(std::current_exception());
  }
  // The request's buffers are let go before anyone learns that it has ended.
  const std::shared_ptr<Completion> completion = std::move(flights_.front().completion);
  flights_.pop_front();
  if (completion) completion->set();
}

void Worker::land_checks() {
  const auto has_open_checks = [](const Flight& one) { return one.attempt.has_open_checks(); };
  if (std::ranges::none_of(flights_, has_open_checks)) return;
  ++counters().size_readbacks;
  while (std::ranges::any_of(flights_, has_open_checks)) land_oldest();
}

void Worker::land_all() {
  while (!flights_.empty()) land_oldest();
}

void Worker::fail(const std::exception_ptr& thrown) {
  if (!broken_) {
    broken_ = Attempt::failure_from(thrown, launcher_);
    mailbox_->report(broken_);
  }
  launcher_.abandon();
  for (Flight& flight : std::exchange(flights_, {})) {
    flight.attempt.abandon(broken_);
    if (!flight.completion) continue;
    flight.completion->device_failure = broken_;
    flight.completion->set();
  }
}

}  // namespace serrate::detail

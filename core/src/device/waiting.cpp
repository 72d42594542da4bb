#include "device/waiting.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "device/allowance.hpp"
#include "device/counters.hpp"
#include "device/process.hpp"
#include "serrate/abi/polling.hpp"
#include "serrate/error.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate {
namespace {

constexpr std::array<std::string_view, 4> policy_names{"auto", "spin", "yield", "sleep"};

WaitHooks installed_hooks{[]() -> void* { return nullptr; }, [](void*) {}, [](void*) {}};

}  // namespace

void set_wait_hooks(WaitHooks hooks) { installed_hooks = hooks; }

std::string_view to_string(WaitPolicy policy) {
  return policy_names.at(static_cast<std::size_t>(policy));
}

WaitPolicy parse_wait_policy(std::string_view name) {
  const auto* const found = std::ranges::find(policy_names, name);
  if (found == policy_names.end()) {
    raise({.cause =
               detail::text("unknown wait policy '", name, "'; use auto, spin, yield or sleep")});
  }
  return static_cast<WaitPolicy>(found - policy_names.begin());
}

namespace detail {

Poller::Poller(std::chrono::microseconds brief_spin)
    : last_offer_(Clock::now()), brief_end_(last_offer_ + brief_spin) {}

bool Poller::goes_on(WaitPolicy policy, Clock::time_point deadline) {
  const Clock::time_point now = Clock::now();
  if (policy == WaitPolicy::sleep || now >= deadline) return false;
  if (policy == WaitPolicy::yield) std::this_thread::yield();
  if (policy != WaitPolicy::automatic) return true;

  if (now >= brief_end_) return false;
  // The thread that is waited for may need this very core, and does if there is no other.
  const std::chrono::microseconds between_offers(allowed_cores() == 1 ? 0 : 4);
  if (now - last_offer_ < between_offers) return true;
  const bool has_core = abi::offer_core();
  last_offer_ = Clock::now();
  return has_core;
}

Unlocked::Unlocked() : token_(installed_hooks.enter()) {}

Unlocked::~Unlocked() { installed_hooks.leave(token_); }

void Unlocked::poll() const { installed_hooks.poll(token_); }

void Event::set() {
  std::unique_lock lock(mutex_);
  const std::vector<std::function<void()>> actions = std::move(actions_);
  set_.store(true, std::memory_order_release);
  lock.unlock();
  changed_.notify_all();
  for (const auto& action : actions) action();
}

void Event::when_set(std::function<void()> action) {
  std::unique_lock lock(mutex_);
  if (!is_set()) {
    actions_.push_back(std::move(action));
    return;
  }
  lock.unlock();
  action();
}

bool Event::wait_until(Clock::time_point deadline, bool may_spin) {
  const auto ready = [this] { return is_set(); };
  if (may_spin && patience_ && patience_->spin(ready, deadline)) return true;
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline, ready);
}

bool Event::wait(Clock::time_point deadline) {
  if (is_set()) return true;
  require_running();
  constexpr std::chrono::milliseconds poll_interval(50);
  const Unlocked unlocked;
  for (bool first = true;; first = false) {
    const bool may_spin = first || (patience_ && patience_->policy != WaitPolicy::automatic);
    if (wait_until(std::min(deadline, Clock::now() + poll_interval), may_spin)) return true;
    if (Clock::now() >= deadline) return false;
    unlocked.poll();
  }
}

void Event::wait_uninterrupted() {
  const auto ready = [this] { return is_set(); };
  if (patience_ && patience_->spin(ready)) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, ready);
}

CallerWait::CallerWait(const char* reader, CallSite where) : span_({reader, "wait", where}) {
  ++counters().caller_waits;
  if (is_logged(LogLevel::debug)) log(LogLevel::debug, text(reader, " waits at ", describe(where)));
}

}  // namespace detail
}  // namespace serrate

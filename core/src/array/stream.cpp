// The public stream, and which streams exist and are current.
#include "serrate/stream.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "array/array_state.hpp"
#include "device/process.hpp"
#include "stream/stream_state.hpp"
#include "support/access.hpp"

namespace serrate {
namespace detail {
namespace {

using StreamPtr = std::shared_ptr<StreamState>;

struct Registry {
  WeakList<StreamState> all;
  std::mutex mutex;
  std::vector<StreamPtr> defaults;
  std::atomic<WaitPolicy> policy = WaitPolicy::automatic;
  /// Held while a default stream starts, which can take a second.
  std::mutex starting;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// The streams of this thread's scopes, innermost last. Never destroyed while it is in use, since
/// destructors of static objects run after those of the main thread's.
thread_local std::vector<StreamPtr>* scoped = nullptr;

StreamPtr find(const std::vector<StreamPtr>& streams, Device device) {
  const auto found = std::ranges::find(streams | std::views::reverse, device, &StreamState::device);
  return found.base() != streams.begin() ? *found : nullptr;
}

StreamPtr find_default(Device device) {
  const std::scoped_lock lock(registry().mutex);
  return find(registry().defaults, device);
}

std::vector<StreamPtr> current_streams() {
  require_running();
  std::vector<StreamPtr> streams;
  const auto add = [&](const std::vector<StreamPtr>& candidates) {
    for (const StreamPtr& stream : candidates | std::views::reverse) {
      if (!find(streams, stream->device())) streams.push_back(stream);
    }
  };
  if (scoped != nullptr) add(*scoped);
  const std::scoped_lock lock(registry().mutex);
  add(registry().defaults);
  return streams;
}

void synchronize_all(const std::vector<StreamPtr>& streams, CallSite where) {
  require_running();
  std::vector<std::shared_ptr<Completion>> ends;
  for (const StreamPtr& stream : streams) {
    start(stream->unstarted_values().take());
    ends.push_back(stream->flush());
  }
  {
    const CallerWait counted("synchronize", where);
    for (const auto& end : ends) end->wait();
    for (const StreamPtr& stream : streams) stream->memory().ended_loans().reclaim();
  }
  FailurePtr first;
  std::vector<std::pair<StreamPtr, FailurePtr>> found;
  for (const StreamPtr& stream : streams) {
    if (FailurePtr failure = stream->mailbox().take_unraised()) {
      first = earliest(first, failure);
      found.emplace_back(stream, std::move(failure));
    }
  }
  for (auto& [stream, failure] : found) {
    if (failure != first) stream->mailbox().report(std::move(failure));
  }
  if (first) first->raise_at("synchronize", where);
}

}  // namespace

StreamPtr StreamState::start(Device device) {
  // A fork has no worker to join, so it keeps its streams.
  StreamPtr stream(new StreamState(device), [](StreamState* ended) {
    if (!is_forked()) delete ended;
  });
  stream->patience()->policy = registry().policy.load();
  registry().all.add(stream);
  return stream;
}

StreamPtr StreamState::current(Device device) {
  require_running();
  if (StreamPtr stream = scoped != nullptr ? find(*scoped, device) : nullptr) return stream;
  if (StreamPtr stream = find_default(device)) return stream;
  const Unlocked unlocked;
  const std::scoped_lock starting(registry().starting);
  if (StreamPtr stream = find_default(device)) return stream;
  StreamPtr stream = start(device);
  const std::scoped_lock lock(registry().mutex);
  return registry().defaults.emplace_back(std::move(stream));
}

void StreamState::wait_for_all() {
  const TraceSpan span({"back-pressure", "wait", {}});
  for (const StreamPtr& stream : registry().all.live()) stream->flush()->wait();
}

void StreamState::drain_all() {
  const std::vector<StreamPtr> streams = registry().all.live();
  for (const StreamPtr& stream : streams) {
    for (const auto& gate : stream->gates_.take()) gate->set();
  }
  const Unlocked unlocked;
  for (const StreamPtr& stream : streams) stream->flush()->wait_uninterrupted();
}

void StreamState::close_all() {
  for (const StreamPtr& stream : registry().all.live()) stream->close();
}

}  // namespace detail

using detail::Access;
using detail::StreamState;

Stream::Stream(Device device) : state_(StreamState::start(device)) {}

Device Stream::device() const { return state_->device(); }

void Stream::synchronize(CallSite where) const { detail::synchronize_all({state_}, where); }

void Stream::set_wait_policy(WaitPolicy policy) const { state_->patience()->policy = policy; }

WaitPolicy Stream::wait_policy() const { return state_->patience()->policy; }

Stream current_stream(Device device) { return Access::wrap(StreamState::current(device)); }

StreamScope::StreamScope(Stream stream) : stream_(std::move(stream)) {
  if (detail::scoped == nullptr) detail::scoped = new std::vector<detail::StreamPtr>;
  detail::scoped->push_back(Access::state(stream_));
}

StreamScope::~StreamScope() {
  if (detail::scoped == nullptr) return;
  // Generators and coroutines may end their scopes out of order.
  std::vector<detail::StreamPtr>& streams = *detail::scoped;
  const auto found = std::find(streams.rbegin(), streams.rend(), Access::state(stream_));
  if (found != streams.rend()) streams.erase(std::next(found).base());
  if (streams.empty()) delete std::exchange(detail::scoped, nullptr);
}

StreamGate::StreamGate(Stream stream) : stream_(std::move(stream)) {
  detail::require_running();
  gate_ = Access::state(stream_)->add_gate();
}

void StreamGate::open() {
  if (!detail::is_forked()) gate_->set();
}

void synchronize(CallSite where) { detail::synchronize_all(detail::current_streams(), where); }

void set_wait_policy(WaitPolicy policy) {
  detail::registry().policy = policy;
  for (const auto& stream : detail::current_streams()) stream->patience()->policy = policy;
}

}  // namespace serrate

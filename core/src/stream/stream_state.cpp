#include "stream/stream_state.hpp"

#include <algorithm>
#include <utility>

#include "device/hooks.hpp"
#include "device/modules.hpp"
#include "device/process.hpp"
#include "stream/worker.hpp"

namespace serrate::detail {
namespace {

StreamDevice make_parts(Device device) {
  static std::atomic<std::uint64_t> streams = 0;
  DeviceMemory& memory = DeviceMemory::of(device);
  std::shared_ptr<abi::Queue> queue = open_queue(device);
  memory.add(queue);
  wait_for_streams = &StreamState::wait_for_all;
  auto patience = std::make_shared<Patience>();
  patience->brief_spin = queue->traits().brief_spin;
  auto mailbox = std::make_shared<Mailbox>(queue);
  return {++streams, &memory, std::move(queue), std::move(mailbox), std::move(patience)};
}

}  // namespace

StreamState::StreamState(Device device)
    : parts_(make_parts(device)),
      mailbox_(static_cast<Mailbox*>(parts_.borrower.get())),
      worker_(&Worker::serve, parts_, mailbox_) {}

StreamState::~StreamState() { close(); }

Index StreamState::pending_intake() const {
  // Eight times as much may be queued, which then fills half of the limit.
  return std::clamp(memory().limit() / 16, Index{4} << 20, Index{256} << 20);
}

void StreamState::forget_ended() {
  while (!queued_.empty() && queued_.front().completion->is_set()) queued_.pop_front();
}

void StreamState::make_room() {
  constexpr std::size_t max_queued = 256;
  while (true) {
    std::unique_lock lock(mutex_);
    forget_ended();
    // What is queued holds its inputs, so bytes are bounded as well as requests.
    const bool heavy =
        queued_.size() > 2 && queued_.back().intake - queued_.front().intake > 8 * pending_intake();
    if (queued_.size() < max_queued && !heavy) return;
    // Waiting for several at once saves waking the caller for each.
    const std::shared_ptr<Completion> awaited = queued_[heavy ? 0 : max_queued / 4].completion;
    lock.unlock();
    const TraceSpan span({"back-pressure", "wait", {}});
    awaited->wait();
  }
}

std::shared_ptr<Completion> StreamState::submit(Request request) {
  auto completion = std::make_shared<Completion>(parts_.patience);
  request.completion = completion;
  request.passes = Passes::current();
  const std::scoped_lock lock(mutex_);
  // A check that an array still holds waits for that array, with whose work it shares most of its
  // own.
  for (VerdictPtr& check : std::exchange(checks_, {})) {
    const bool waits = !request.targets.empty() && check.use_count() > 1;
    if (!check->is_settled()) (waits ? checks_ : request.loose_checks).push_back(std::move(check));
  }
  checks_intake_ = INT64_MAX;
  mailbox_->post(std::move(request));
  forget_ended();
  queued_.push_back({completion, intake()});
  return completion;
}

void StreamState::add_check(VerdictPtr check) {
  // Checks that start early divide the graph, so a whole analysis must fit.
  constexpr std::size_t max_pending = 4096;
  std::unique_lock lock(mutex_);
  checks_intake_ = std::min(checks_intake_, intake());
  checks_.push_back(std::move(check));
  if (checks_.size() < max_pending && intake() - checks_intake_ <= pending_intake()) return;
  lock.unlock();
  make_room();
  submit({});
}

std::shared_ptr<Gate> StreamState::add_gate() {
  auto gate = std::make_shared<Gate>();
  gates_.add(gate);
  Request request;
  request.gate = gate;
  submit(std::move(request));
  return gate;
}

std::shared_ptr<Completion> StreamState::flush() {
  // Loose checks follow their request, so only the end of a second one covers them.
  std::unique_lock lock(mutex_);
  const bool has_checks = !checks_.empty();
  lock.unlock();
  if (has_checks) submit({});
  return submit({});
}

void StreamState::close() {
  std::call_once(closed_, [this] {
    flush();
    mailbox_->close();
    {
      const Unlocked unlocked;
      worker_.join();
    }
    while (const FailurePtr failure = mailbox_->take_unraised()) log_unraised(*failure);
  });
}

}  // namespace serrate::detail

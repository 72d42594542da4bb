#include "stream/mailbox.hpp"

#include <algorithm>
#include <utility>

#include "device/process.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace serrate::detail {
namespace {

bool is_raised(const FailurePtr& failure) { return failure->raised; }

std::uint64_t sequence_of(const FailurePtr& failure) { return failure->sequence; }

}  // namespace

void log_unraised(const Failure& failure) {
  log(LogLevel::error, text("nothing read or raised this error: ", Error(failure.facts).what()));
}

void Mailbox::post(Request request) {
  {
    const std::scoped_lock lock(mutex_);
    if (closed_) raise({.kind = ErrorKind::device, .cause = "serrate has shut down"});
    requests_.push_back(std::move(request));
  }
  // Counted after the unlock, so that a worker that spins on it never finds the mutex taken.
  ++requests_waiting_;
  arrived_.notify_one();
}

void Mailbox::close() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  arrived_.notify_one();
}

Buffer Mailbox::borrow(Buffer buffer) {
  void* address = buffer.data();
  auto retire_later = [self = shared_from_this(), held = std::move(buffer.memory)](void*) mutable {
    if (!is_forked()) self->retire(std::move(held));
  };
  return {std::shared_ptr<void>(address, std::move(retire_later)), buffer.dtype, buffer.size};
}

void Mailbox::retire(std::shared_ptr<void> memory) {
  if (const auto queue = queue_.lock(); !queue || queue->idle()) return;
  {
    const std::scoped_lock lock(mutex_);
    if (ended_) return;
    retired_.push_back(std::move(memory));
    has_retired_ = true;
  }
  arrived_.notify_one();
}

void Mailbox::report(FailurePtr failure) {
  constexpr std::size_t most_kept = 4096;
  const std::scoped_lock lock(mutex_);
  // Checks that share a kernel also share its failure.
  if (std::ranges::find(unraised_, failure) != unraised_.end()) return;
  if (unraised_.size() >= most_kept) std::erase_if(unraised_, &is_raised);
  if (unraised_.size() >= most_kept) {
    log_unraised(*unraised_.back());
    unraised_.pop_back();
  }
  unraised_.push_back(std::move(failure));
}

FailurePtr Mailbox::take_unraised() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(unraised_, &is_raised);
  if (unraised_.empty()) return nullptr;
  const auto first = std::ranges::min_element(unraised_, {}, &sequence_of);
  FailurePtr failure = std::move(*first);
  unraised_.erase(first);
  return failure;
}

std::optional<Request> Mailbox::take_request() {
  if (!has_request()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  Request request = std::move(requests_.front());
  requests_.pop_front();
  --requests_waiting_;
  return request;
}

std::vector<std::shared_ptr<void>> Mailbox::take_retired() {
  if (!has_retired_) return {};
  const std::scoped_lock lock(mutex_);
  has_retired_ = false;
  return std::exchange(retired_, {});
}

void Mailbox::sleep_until_mail() {
  std::unique_lock lock(mutex_);
  arrived_.wait(lock, [this] { return !requests_.empty() || has_mail(); });
}

void Mailbox::sound_alarm() {
  {
    const std::scoped_lock lock(mutex_);
    alarm_ = true;
  }
  arrived_.notify_one();
}

void Mailbox::sleep_until_request_or_alarm() {
  std::unique_lock lock(mutex_);
  arrived_.wait(lock, [this] { return !requests_.empty() || alarm_; });
  alarm_ = false;
}

bool Mailbox::try_end() {
  if (!closed_) return false;
  const std::scoped_lock lock(mutex_);
  ended_ = requests_.empty() && retired_.empty();
  return ended_;
}

}  // namespace serrate::detail

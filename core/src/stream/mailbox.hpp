// The one place where callers and a stream's worker meet.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "device/borrower.hpp"
#include "stream/request.hpp"

namespace serrate::detail {

class Mailbox final : public Borrower, public std::enable_shared_from_this<Mailbox> {
 public:
  explicit Mailbox(const std::shared_ptr<abi::Queue>& queue) : queue_(queue) {}

  /// @throws DeviceError if the stream has ended.
  void post(Request request);
  void close();

  Buffer borrow(Buffer buffer) override;

  /// Keeps a failure until something raises it.
  void report(FailurePtr failure);
  /// Removes the earliest failure that nothing has raised.
  FailurePtr take_unraised();

  /// Any thread may wake the worker so.
  void sound_alarm();

  // For the worker.
  [[nodiscard]] bool has_request() const { return requests_waiting_ > 0; }
  [[nodiscard]] bool has_mail() const { return has_request() || has_retired_ || closed_; }
  std::optional<Request> take_request();
  std::vector<std::shared_ptr<void>> take_retired() override;
  void sleep_until_mail();
  /// Uses up the alarm.
  void sleep_until_request_or_alarm();
  /// True, once, when the mailbox is closed and empty. Borrowed memory is then let go at once.
  bool try_end();

 private:
  void retire(std::shared_ptr<void> memory);

  std::weak_ptr<abi::Queue> queue_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Request> requests_;
  std::vector<std::shared_ptr<void>> retired_;
  std::vector<FailurePtr> unraised_;
  std::atomic<std::size_t> requests_waiting_ = 0;
  std::atomic<bool> has_retired_ = false;
  std::atomic<bool> closed_ = false;
  bool ended_ = false;
  bool alarm_ = false;
};

/// Logs an error that would otherwise be lost.
void log_unraised(const Failure& failure);

}  // namespace serrate::detail

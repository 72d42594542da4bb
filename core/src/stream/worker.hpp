// The thread behind a stream. It alone evaluates the stream's graph and waits for sizes.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "stream/attempt.hpp"
#include "stream/lookout.hpp"

namespace serrate::detail {

class Worker {
 public:
  /// Serves the stream's mailbox until it is closed and empty.
  static void serve(StreamDevice parts, Mailbox* mailbox);

 private:
  /// The most requests on the device at once.
  static constexpr std::size_t max_flights = 32;
  static_assert((max_flights + 1) * Attempt::max_batch <= abi::ErrorChannel::capacity);

  struct Flight {
    Attempt attempt;
    std::shared_ptr<Completion> completion;
  };

  Worker(StreamDevice parts, Mailbox& mailbox)
      : mailbox_(&mailbox), launcher_(std::move(parts)), evaluator_(launcher_) {}

  /// False when the stream has ended.
  bool step();
  /// Until the fence is reached, or on a GPU until a request arrives.
  void sleep(const std::shared_ptr<abi::Fence>& fence);
  void run(Request request);
  void fly(const std::vector<std::shared_ptr<Target>>& targets,
           const std::vector<VerdictPtr>& checks, std::shared_ptr<Completion> completion,
           std::span<const VerdictPtr> later_checks = {});
  void land_oldest();
  /// Lands the flights up to the last that has a check to read.
  void land_checks();
  void land_all();
  void fail(const std::exception_ptr& thrown);

  Mailbox* mailbox_;
  Launcher launcher_;
  Evaluator evaluator_;
  std::deque<Flight> flights_;
  std::size_t flights_started_ = 0;
  /// Once the device has failed, nothing on it can be trusted, and every request gets this.
  FailurePtr broken_;
  std::optional<Lookout> lookout_;
};

}  // namespace serrate::detail

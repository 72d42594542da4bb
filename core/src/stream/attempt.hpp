// Carries out one request: its checks in order, and then the arrays whose checks have not failed.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "evaluate/evaluator.hpp"
#include "stream/mailbox.hpp"

namespace serrate::detail {

/// Checks gather in a batch, which shares one kernel with the results if nothing else has to run
/// in between. Before anything else does, the batch is launched and its verdicts are awaited, so
/// no kernel starts on data that has failed a check.
class Attempt {
 public:
  /// The fault numbers that one attempt may use.
  static constexpr int max_batch = 16;

  /// `finish_earlier` waits for the attempts that are still on the device.
  Attempt(Evaluator& evaluator, Mailbox& mailbox, int first_fault,
          std::function<void()> finish_earlier)
      : evaluator_(&evaluator),
        mailbox_(&mailbox),
        first_fault_(first_fault),
        finish_earlier_(std::move(finish_earlier)) {}

  /// Issues all the work, and records the fence. Blocks of rows may pass some `later_checks` too.
  /// @throws std::exception only if the device itself has failed.
  void issue(std::vector<std::shared_ptr<Target>> targets, const std::vector<VerdictPtr>& checks,
             std::span<const VerdictPtr> later_checks);

  [[nodiscard]] const std::shared_ptr<abi::Fence>& fence() const { return fence_; }

  /// Whether `finish` has verdicts to read, and may look at the data to explain one.
  [[nodiscard]] bool has_open_checks() const { return !batch_.empty(); }

  /// Settles the remaining verdicts, once the fence is reached.
  void finish();

  /// Settles them with a failure of the device instead.
  void abandon(const FailurePtr& failure);

  /// The failure for what a piece of work threw.
  static FailurePtr failure_from(const std::exception_ptr& thrown, const Launcher& launcher);

 private:
  void list(const VerdictPtr& verdict);
  /// Null, or the failure of `work`.
  FailurePtr failure_of(const std::function<void()>& work);
  /// Hands the whole request to the planner, and drops the checks that its blocks have passed.
  void plan(std::span<const VerdictPtr> later_checks);
  void run_check(const VerdictPtr& verdict);
  void run_targets();
  void compute(std::span<const std::shared_ptr<Target>> targets);
  void deliver(std::span<const std::shared_ptr<Target>> targets);

  std::vector<Evaluator::Fault> batch_faults() const;
  void settle_batch();
  void read_batch();
  void conclude();
  FailurePtr explain(const Check& check, Index position);

  Evaluator* evaluator_;
  Mailbox* mailbox_;
  int first_fault_;
  std::function<void()> finish_earlier_;
  std::vector<std::shared_ptr<Target>> targets_;
  /// Unsettled verdicts, each after those that it depends on. The first `decided_` need no more
  /// than the batch's results, and the first `concluded_` are settled.
  std::vector<VerdictPtr> verdicts_;
  std::size_t decided_ = 0;
  std::size_t concluded_ = 0;
  std::vector<VerdictPtr> batch_;
  /// Whether some of the work depends on a failure. Its graph may lead into another stream's, and
  /// is not to be walked, so nothing joins a batch.
  bool follows_failure_ = false;
  std::shared_ptr<abi::Fence> fence_;
};

}  // namespace serrate::detail

// Whether an array is sound. Every array carries one verdict, which depends on those of the checks
// and the started work behind it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "device/waiting.hpp"
#include "graph/check.hpp"
#include "serrate/error.hpp"

namespace serrate::detail {

/// An error that arrived late. Everything that depends on it shares it.
struct Failure {
  ErrorFacts facts;
  /// The number of the operation at fault, so that the earliest can win.
  std::uint64_t sequence = 0;
  std::atomic<bool> raised = false;

  [[noreturn]] void raise_at(const char* reader, CallSite where);
};

using FailurePtr = std::shared_ptr<Failure>;

/// Copies the operation, its arguments, its device and its line into `facts`.
void add_context(ErrorFacts& facts, const ErrorFacts& context);

/// The earlier of two failures, either of which may be null.
FailurePtr earliest(const FailurePtr& a, const FailurePtr& b);

class Verdict;
using VerdictPtr = std::shared_ptr<Verdict>;

/// Any thread may ask for the result. Only the worker of the verdict's stream uses the rest.
class Verdict {
 public:
  /// Null stands for a verdict that has passed.
  static VerdictPtr all_of(std::vector<VerdictPtr> verdicts, std::uint64_t stream);

  /// Whichever of two verdicts will show a failure first. Null if both have passed.
  static VerdictPtr first_to_fail(const VerdictPtr& a, const VerdictPtr& b);

  Verdict(std::uint64_t owner, std::vector<VerdictPtr> earlier);

  [[nodiscard]] bool is_settled() const { return settled_.load(std::memory_order_acquire); }
  [[nodiscard]] bool has_passed() const { return is_settled() && !failure_; }
  /// Null unless it has failed.
  [[nodiscard]] FailurePtr failure() const { return is_settled() ? failure_ : nullptr; }

  /// The earliest failure among the earlier verdicts that are settled.
  [[nodiscard]] FailurePtr inherited() const;

  /// Publishes the result, and lets go of everything that led to it.
  void settle(FailurePtr failure);

  const std::uint64_t stream;
  std::vector<VerdictPtr> after;
  std::unique_ptr<Check> check;
  /// For the outcome of started work: set once it is settled, for other streams' workers.
  std::unique_ptr<Event> published;

  enum class Progress : std::uint8_t { untouched, listed, in_flight };
  Progress progress = Progress::untouched;
  /// What went wrong with this verdict's own check or work.
  FailurePtr own_failure;

 private:
  std::uint64_t number_;
  std::atomic<bool> settled_ = false;
  FailurePtr failure_;
};

}  // namespace serrate::detail

#include "stream/verdict.hpp"

#include <algorithm>
#include <utility>

namespace serrate::detail {
namespace {

std::atomic<std::uint64_t> verdicts_made = 0;

}  // namespace

void Failure::raise_at(const char* reader, CallSite where) {
  raised = true;
  ErrorFacts reported = facts;
  reported.reported_by = reader;
  reported.reported_at = where;
  raise(std::move(reported));
}

void add_context(ErrorFacts& facts, const ErrorFacts& context) {
  facts.operation = context.operation;
  facts.arguments = context.arguments;
  facts.device = context.device;
  facts.called_at = context.called_at;
}

FailurePtr earliest(const FailurePtr& a, const FailurePtr& b) {
  return !a || (b && b->sequence < a->sequence) ? b : a;
}

VerdictPtr Verdict::all_of(std::vector<VerdictPtr> verdicts, std::uint64_t stream) {
  std::erase_if(verdicts, [](const VerdictPtr& one) { return !one || one->has_passed(); });
  // The order of the checks is part of a graph's shape, by which its plan is found again.
  std::ranges::sort(verdicts, {}, &Verdict::number_);
  verdicts.erase(std::unique(verdicts.begin(), verdicts.end()), verdicts.end());
  if (verdicts.size() <= 1) return verdicts.empty() ? nullptr : verdicts[0];
  return std::make_shared<Verdict>(stream, std::move(verdicts));
}

VerdictPtr Verdict::first_to_fail(const VerdictPtr& a, const VerdictPtr& b) {
  if (!a || a->has_passed()) return b && !b->has_passed() ? b : nullptr;
  if (!b || b->has_passed() || a->failure()) return a;
  return b->failure() || b->number_ < a->number_ ? b : a;
}

Verdict::Verdict(std::uint64_t owner, std::vector<VerdictPtr> earlier)
    : stream(owner), after(std::move(earlier)), number_(++verdicts_made) {}

FailurePtr Verdict::inherited() const {
  FailurePtr first;
  for (const VerdictPtr& earlier : after) first = earliest(first, earlier->failure());
  return first;
}

void Verdict::settle(FailurePtr failure) {
  failure_ = std::move(failure);
  after = {};
  check.reset();
  own_failure.reset();
  settled_.store(true, std::memory_order_release);
  if (published) published->set();
}

}  // namespace serrate::detail

#include "graph/check.hpp"

#include <utility>

namespace serrate::detail {
namespace {

thread_local const CheckScope* innermost_scope = nullptr;

/// Answers for a check that has failed on sizes that are known.
class KnownProbe final : public Probe {
 public:
  Index position() const override { return 0; }
  Index operator()(const Column& column) override { return column.constant().value_or(-1); }
};

}  // namespace

CheckScope::CheckScope() : enclosing_(std::exchange(innermost_scope, this)) {}

CheckScope::~CheckScope() { innermost_scope = enclosing_; }

const CheckScope* CheckScope::innermost() { return innermost_scope; }

void fail(ErrorFacts facts) {
  if (innermost_scope != nullptr) innermost_scope->describe(facts);
  raise(std::move(facts));
}

void require(const Column& fault, Explanation explain) {
  if (fault.constant() == 0 || fault.size().is(0)) return;
  innermost_scope->add_check(fault, std::move(explain));
}

void require(const Size& fault, const Explanation& explain) {
  if (!fault.is_known()) return require(Column(fault), explain);
  if (KnownProbe probe; !fault.is(0)) fail(explain(probe));
}

}  // namespace serrate::detail

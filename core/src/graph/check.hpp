// How an algorithm refuses its input: at once by `fail`, or when the result is read by `require`.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "graph/column.hpp"
#include "serrate/error.hpp"
#include "support/text.hpp"

namespace serrate::detail {

/// Lets a failed check look at the data at the lowest position where the check failed.
class Probe {
 public:
  virtual ~Probe() = default;
  [[nodiscard]] virtual Index position() const = 0;
  /// The integer at that position of a column, or the value of a size or single value.
  virtual Index operator()(const Column& column) = 0;
};

/// Explains a failed check. An explanation runs on the worker, and only after a failure.
using Explanation = std::function<ErrorFacts(Probe& at)>;

struct Check {
  /// True wherever the data is wrong. The column is a size if sizes alone can tell.
  Column fault;
  Explanation explain;
  /// The operation, its arguments and its line.
  ErrorFacts context;
  std::uint64_t sequence;
};

/// The operation to which a thread's failures and checks belong, while the scope lasts.
class CheckScope {
 public:
  CheckScope();
  CheckScope(const CheckScope&) = delete;
  CheckScope& operator=(const CheckScope&) = delete;

  /// The calling thread's innermost scope, or null.
  static const CheckScope* innermost();

  /// Adds to an error the operation, its arguments and its line, and the rows' place in a file.
  virtual void describe(ErrorFacts& facts) const = 0;
  virtual void add_check(const Column& fault, Explanation explain) const = 0;

 protected:
  ~CheckScope();
  [[nodiscard]] const CheckScope* enclosing() const { return enclosing_; }

 private:
  const CheckScope* enclosing_;
};

/// Throws now, naming the current operation.
[[noreturn]] void fail(ErrorFacts facts);
[[noreturn]] inline void fail(ErrorKind kind, std::string cause, std::string hint = {}) {
  fail({.kind = kind, .cause = std::move(cause), .hint = std::move(hint)});
}

/// Makes the current operation fail, when its result is read, if the boolean `fault` holds
/// anywhere. `explain` outlives the call, so it must capture by value.
void require(const Column& fault, Explanation explain);

/// The same for a condition on sizes. If the sizes are known, this throws now.
void require(const Size& fault, const Explanation& explain);

}  // namespace serrate::detail

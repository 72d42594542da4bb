// The frame of every public operation.
//
//   Array firsts(const Array& array, int axis, CallSite where) {
//     const Operation operation("firsts", where, array);
//     return operation.finish(some_layout_algorithm(operation[0], axis));
//   }
//
// The algorithm runs once, on the caller's thread, and builds lazy columns. It reports an error of
// type by `fail` and one in the data by `require`. An operation that is called inside another
// takes that one's name and line, so one can be composed of others.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "array/array_state.hpp"
#include "array/lineage.hpp"
#include "graph/check.hpp"

namespace serrate::detail {

class Operation final : CheckScope {
 public:
  /// `name` must last as long as the program.
  /// @throws ValueError if the operands are on different devices.
  Operation(const char* name, CallSite where, std::span<const Array> operands);
  Operation(const char* name, CallSite where, const Array& operand)
      : Operation(name, where, std::span(&operand, 1)) {}
  /// The numbers among `operands` become single values.
  Operation(const char* name, CallSite where, std::span<const Operand> operands);
  /// For an operation that makes an array from nothing.
  Operation(const char* name, CallSite where, Device device);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation();

  /// The innermost operation of this thread; there must be one.
  static const Operation& current();

  /// An operand's layout, which has length 1; see `Contents`.
  [[nodiscard]] const Layout& operator[](std::size_t number) const { return layouts_[number]; }
  [[nodiscard]] const std::vector<Layout>& layouts() const { return layouts_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] StreamState& stream() const { return *stream_; }

  [[nodiscard]] Lineage& lineage() { return lineage_; }

  /// Notes that the operation's small results, such as histograms, are best computed together with
  /// those of other such operations.
  void tally() { tallies_ = true; }

  /// A single value that may be missing, such as a maximum, loses its option if another operand is
  /// an array, so that the result's type does not gain one. If it is missing, the operation fails
  /// when it is read, unless it `joins_items`, the innermost ones, and there are none.
  void require_values(bool joins_items = true);

  /// Adds an operand from any device.
  Layout bring(const Array& array);

  /// A column, on this operation's device, of a buffer in host memory that is never written again.
  [[nodiscard]] Column adopt(const Buffer& buffer) const;
  /// The same for a copy of `count` numbers.
  [[nodiscard]] Column copy_in(const void* data, DType dtype, Index count) const;
  template <Number T>
  [[nodiscard]] Column copy_in(std::span<const T> values) const {
    return copy_in(values.data(), dtype_of<T>, static_cast<Index>(values.size()));
  }

  /// Shown after the name in messages, as in "slice [:, 0]". Called only if one is needed.
  std::function<std::string()> detail;

  /// The result, which depends on the operands and on every check so far.
  [[nodiscard]] Array finish(const Layout& layout) const;

 private:
  friend void require(Check check);

  Operation(const char* name, CallSite where, std::shared_ptr<StreamState> stream);
  void describe(ErrorFacts& facts) const override;
  void add_check(const Column& fault, Explanation explain) const override;
  void add(const Array& operand);
  void add(const Contents& operand);
  [[nodiscard]] ErrorFacts context() const;

  const Operation* outer_;
  Origin origin_;
  std::shared_ptr<StreamState> stream_;
  BuildScope scope_;
  TraceSpan span_;
  Lineage lineage_;
  std::vector<Layout> layouts_;
  mutable std::vector<VerdictPtr> verdicts_;
  Loan loan_ = Loan::none;
  bool tallies_ = false;
  int depth_ = 0;
  Index since_ = INT64_MAX;
  VerdictPtr watched_;
};

/// As `require`, for a check that names an operation of its own.
void require(Check check);

/// Refuses more `things` than the device could hold, before anything tries to make them.
void require_room(const Size& count, const char* things);

}  // namespace serrate::detail

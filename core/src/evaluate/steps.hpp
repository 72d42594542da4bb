// Straight-line code in which every value is assigned once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "serrate/abi/program.hpp"

namespace serrate::detail {

/// A constant, or an instruction whose inputs are the numbers of earlier steps.
struct Step {
  static constexpr int none = -1;

  abi::Op op = abi::Op::load;
  abi::Lane lane = abi::Lane::i64;
  /// The type of the result, if there is one.
  std::optional<abi::Lane> gives{};
  DType storage = DType::int64;
  int a = none;
  int b = none;
  int c = none;
  std::optional<abi::Operand> operand{};
  /// Takes the place of `c`.
  std::optional<abi::Operand> second_operand{};
  bool is_constant = false;
  /// Bounds on a result in the `i32` lane.
  Index low = INT32_MIN;
  Index high = INT32_MAX;

  bool operator==(const Step&) const = default;
};

/// Collects steps. It repeats none, and puts constants where the interpreter takes them.
class Steps {
 public:
  /// Gives the step's number.
  int emit(Step step);
  int constant(Index bits, abi::Lane lane);
  /// An int64 constant, in the `i32` lane if it fits.
  int integer(Index value);
  /// The value of a step, converted.
  int in_lane(int step, abi::Lane lane);

  [[nodiscard]] const Step& operator[](int step) const { return steps_[step]; }
  [[nodiscard]] const std::vector<Step>& all() const { return steps_; }
  [[nodiscard]] int instructions() const { return instructions_; }

 private:
  [[nodiscard]] bool is_constant(int step) const {
    return step != Step::none && steps_[step].is_constant;
  }
  /// Fills a slot with a constant, just before the one instruction that will read it.
  int in_slot(int step);
  void divide_by_multiplying(Step& step);
  int append(const Step& step);

  std::vector<Step> steps_;
  int instructions_ = 0;
};

constexpr bool fits_i32(Index value) { return value >= INT32_MIN && value <= INT32_MAX; }

/// The lane of an instruction that only moves values of `lane`.
constexpr abi::Lane moved_as(abi::Lane lane) {
  return abi::is_wide(lane) ? abi::Lane::i64 : abi::Lane::i32;
}

/// The dtype that fills a lane.
DType widest_in(abi::Lane lane);

}  // namespace serrate::detail

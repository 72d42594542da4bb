#include "evaluate/assembler.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace serrate::detail {
namespace {

using abi::Op;
using abi::Place;

bool commutes(Op op) {
  return op == Op::add || op == Op::multiply || op == Op::equal || op == Op::not_equal ||
         op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
}

class Assembler {
 public:
  Assembler(std::vector<Step> steps, bool accumulates, int max_slots)
      : steps_(std::move(steps)),
        values_(steps_.size()),
        accumulates_(accumulates),
        max_slots_(max_slots) {}

  std::optional<abi::Program> run() {
    find_uses();
    for (int i = 0; i < count(); ++i) {
      if (!steps_[i].is_constant) encode(i);
    }
    return fits_ ? std::optional(program_) : std::nullopt;
  }

 private:
  struct Value {
    /// The value that is in the accumulator when this step starts.
    int accumulated = Step::none;
    /// The last step that reads this one from its slot.
    int last_read = Step::none;
    Place slot = abi::nowhere;
  };

  int count() const { return static_cast<int>(steps_.size()); }
  bool is_wide(int step) const {
    return step != Step::none && steps_[step].gives && abi::is_wide(*steps_[step].gives);
  }
  std::uint64_t slot_mask(int step, int slot) const {
    return std::uint64_t{is_wide(step) ? 3U : 1U} << static_cast<unsigned>(slot);
  }

  void find_uses() {
    int accumulated = Step::none;
    for (int i = 0; i < count(); ++i) {
      Step& step = steps_[i];
      if (step.is_constant) continue;
      values_[i].accumulated = accumulated;
      if (step.b == accumulated && step.b != Step::none && commutes(step.op))
        std::swap(step.a, step.b);
      for (const int input : {step.a, step.b}) {
        if (input != Step::none && input != accumulated) values_[input].last_read = i;
      }
      if (step.c != Step::none) values_[step.c].last_read = i;
      if (accumulates_) accumulated = step.gives ? i : step.a;
    }
  }

  Place add_operand(abi::Operand operand) {
    abi::Operand* const first = program_.operands;
    const abi::Operand* known =
        std::find_if(first, first + operands_, [&](const abi::Operand& other) {
          return other.address == operand.address && other.value == operand.value;
        });
    if (known == first + operands_) {
      fits_ = fits_ && operands_ < abi::Program::max_operands;
      if (!fits_) return 0;
      first[operands_++] = operand;
    }
    return static_cast<Place>(known - first);
  }

  Place place_of(int input, int reader) {
    if (input == Step::none) return abi::nowhere;
    if (input == values_[reader].accumulated) return abi::accumulator;
    if (steps_[input].is_constant) return abi::first_constant + add_operand(*steps_[input].operand);
    return values_[input].slot;
  }

  void free_inputs(int reader) {
    for (const int input : {steps_[reader].a, steps_[reader].b, steps_[reader].c}) {
      if (input != Step::none && values_[input].last_read == reader &&
          values_[input].slot != abi::nowhere) {
        taken_ &= ~slot_mask(input, values_[input].slot);
      }
    }
  }

  Place take_slot(int step) {
    const int width = is_wide(step) ? 2 : 1;
    for (int slot = 0; slot + width <= max_slots_; ++slot) {
      if ((taken_ & slot_mask(step, slot)) != 0) continue;
      if (values_[step].last_read != Step::none) taken_ |= slot_mask(step, slot);
      program_.slots = std::max(program_.slots, slot + width);
      return static_cast<Place>(slot);
    }
    fits_ = false;
    return 0;
  }

  void encode(int i) {
    const Step& step = steps_[i];
    abi::Instruction& instruction = program_.instructions[program_.length++];
    instruction = {
        .op = step.op,
        .lane = step.lane,
        .storage = step.storage,
        .widths = static_cast<std::uint8_t>((is_wide(step.a) ? abi::Instruction::wide_a : 0) |
                                            (is_wide(step.b) ? abi::Instruction::wide_b : 0) |
                                            (is_wide(i) ? abi::Instruction::wide_result : 0)),
        .a = place_of(step.a, i),
        .b = place_of(step.b, i),
        .c = step.operand           ? add_operand(*step.operand)
             : step.c != Step::none ? values_[step.c].slot
                                    : abi::nowhere,
        .result = abi::nowhere};
    if (accumulates_) free_inputs(i);
    if (step.gives && (!accumulates_ || values_[i].last_read != Step::none)) {
      instruction.result = values_[i].slot = take_slot(i);
    }
    if (!accumulates_) free_inputs(i);
  }

  std::vector<Step> steps_;
  std::vector<Value> values_;
  bool accumulates_;
  int max_slots_;
  abi::Program program_{};
  int operands_ = 0;
  std::uint64_t taken_ = 0;
  bool fits_ = true;
};

}  // namespace

std::optional<abi::Program> assemble(std::vector<Step> steps, bool accumulates, int max_slots) {
  return Assembler(std::move(steps), accumulates, max_slots).run();
}

}  // namespace serrate::detail

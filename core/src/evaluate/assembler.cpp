#include "evaluate/assembler.hpp"

#include <algorithm>
#include <cstdint>

namespace serrate::detail {
namespace {

using abi::Slot;

class Assembler {
 public:
  Assembler(const std::vector<Step>& steps, bool reuses_inputs, int max_slots)
      : steps_(steps),
        values_(steps.size()),
        reuses_inputs_(reuses_inputs),
        max_slots_(max_slots) {}

  std::optional<abi::Program> run(int* operands) {
    const auto count = static_cast<int>(steps_.size());
    for (int i = 0; i < count; ++i) {
      for (const int input : {steps_[i].a, steps_[i].b, steps_[i].c}) {
        if (input != Step::none) values_[input].last_read = i;
      }
    }
    program_.is_plain = std::ranges::all_of(
        steps_, [](const Step& step) { return abi::is_plain(step.op, step.lane); });
    for (int i = 0; i < count; ++i) {
      if (!steps_[i].is_constant) encode(i);
    }
    if (operands != nullptr) *operands = operands_;
    return fits_ ? std::optional(program_) : std::nullopt;
  }

 private:
  struct Value {
    int last_read = Step::none;
    Slot slot = 0;
    /// One bit for each slot that it takes.
    std::uint64_t slots = 0;
  };

  std::uint8_t add_operand(abi::Operand operand) {
    abi::Operand* const first = program_.operands;
    const abi::Operand* known = std::find(first, first + operands_, operand);
    if (known == first + operands_) {
      fits_ = fits_ && operands_ < abi::Program::max_operands;
      if (!fits_) return 0;
      first[operands_++] = operand;
    }
    return static_cast<std::uint8_t>(known - first);
  }

  Slot slot_of(int input) const {
    if (input == Step::none) return 0;
    return steps_[input].is_constant ? abi::Instruction::constant : values_[input].slot;
  }

  void free_inputs(int reader) {
    for (const int input : {steps_[reader].a, steps_[reader].b, steps_[reader].c}) {
      if (input != Step::none && values_[input].last_read == reader)
        taken_ &= ~values_[input].slots;
    }
  }

  Slot take_slot(Value& value, abi::Lane lane) {
    const Slot width = abi::is_wide(lane) ? 2 : 1;
    for (; value.slot + width <= static_cast<Slot>(max_slots_); value.slot += width) {
      value.slots = std::uint64_t{width == 2 ? 3U : 1U} << value.slot;
      if ((taken_ & value.slots) != 0) continue;
      if (value.last_read != Step::none) taken_ |= value.slots;
      program_.slots = std::max(program_.slots, static_cast<int>(value.slot + width));
      return value.slot;
    }
    fits_ = false;
    return 0;
  }

  void encode(int i) {
    const Step& step = steps_[i];
    const bool has_constant = step.b != Step::none && steps_[step.b].is_constant;
    const std::optional<abi::Operand>& operand =
        has_constant ? steps_[step.b].operand : step.operand;
    if (reuses_inputs_) free_inputs(i);
    const Slot result = step.gives ? take_slot(values_[i], *step.gives) : 0;
    if (!reuses_inputs_) free_inputs(i);
    const Slot c = step.second_operand ? add_operand(*step.second_operand) : slot_of(step.c);
    program_.instructions[program_.length++] = {step.op,
                                                step.lane,
                                                step.storage,
                                                operand ? add_operand(*operand) : 0U,
                                                slot_of(step.a),
                                                slot_of(step.b),
                                                c,
                                                result};
  }

  const std::vector<Step>& steps_;
  std::vector<Value> values_;
  bool reuses_inputs_;
  int max_slots_;
  abi::Program program_{};
  int operands_ = 0;
  std::uint64_t taken_ = 0;
  bool fits_ = true;
};

}  // namespace

std::optional<abi::Program> assemble(const std::vector<Step>& steps, bool reuses_inputs,
                                     int max_slots, int* operands) {
  return Assembler(steps, reuses_inputs, max_slots).run(operands);
}

}  // namespace serrate::detail

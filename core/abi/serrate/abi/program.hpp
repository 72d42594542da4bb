// The bytecode in which the core hands fused expressions to a backend.
#pragma once

#include <cstdint>

#include "serrate/abi/opcodes.hpp"

namespace serrate::abi {

/// Divides numbers below 2^31 by a multiplication and a shift.
struct Reciprocal {
  std::uint32_t factor;
  std::uint32_t shift;
};

/// The number of a slot. A slot holds four bytes an item, so a wide value takes an even slot and
/// the next.
using Slot = std::uint32_t;

/// Packed into two words, which a GPU decodes in far fewer steps than it would separate fields.
class alignas(8) Instruction {
 public:
  static constexpr std::uint32_t lanes = 5;
  static constexpr std::uint32_t codes = op_count * lanes;
  /// As `b`, the constant in the instruction's operand.
  static constexpr Slot constant = 255;

  Instruction() = default;
  /// `lane` is the type of the inputs. An instruction that only moves bits has `i64`, or `i32` if
  /// it is a gather with a narrow index or a select of narrow values.
  constexpr Instruction(Op op, Lane lane, DType storage, std::uint32_t operand, Slot a, Slot b,
                        Slot c, Slot result)
      : head_((static_cast<std::uint32_t>(op) * lanes + static_cast<std::uint32_t>(lane)) |
              static_cast<std::uint32_t>(storage) << 16U | operand << 24U),
        slots_(a | b << 8U | c << 16U | result << 24U) {}

  /// `op * lanes + lane`.
  constexpr std::uint32_t code() const { return head_ & 0xffffU; }
  constexpr Op op() const { return static_cast<Op>(code() / lanes); }
  constexpr DType storage() const { return static_cast<DType>(head_ >> 16U & 0xffU); }
  constexpr std::uint32_t operand() const { return head_ >> 24U; }
  constexpr Slot a() const { return slots_ & 0xffU; }
  constexpr Slot b() const { return slots_ >> 8U & 0xffU; }
  constexpr Slot c() const { return slots_ >> 16U & 0xffU; }
  constexpr Slot result() const { return slots_ >> 24U; }

 private:
  std::uint32_t head_;
  std::uint32_t slots_;
};

/// An array and its length, or the bits of a constant.
struct Operand {
  void* address;
  Index value;

  bool operator==(const Operand&) const = default;
};

/// A queue's error channel as kernels see it, indexed by fault number.
struct FaultRecord {
  Index* positions;      // in device memory
  std::int32_t* raised;  // in memory that the host can read without a copy
};

/// A program travels inside its kernel's arguments, which must stay below 4 KiB.
struct Program {
  static constexpr int max_instructions = 192;
  static constexpr int max_operands = 64;

  int length;
  int slots;
  /// Whether every instruction `is_plain`.
  bool is_plain;
  FaultRecord faults;
  Instruction instructions[max_instructions];
  Operand operands[max_operands];
};

/// A program whose instructions and operands lie elsewhere.
struct ProgramView {
  int length;
  FaultRecord faults;
  const Instruction* instructions;
  const Operand* operands;
};

constexpr ProgramView view_of(const Program& program) {
  return {program.length, program.faults, program.instructions, program.operands};
}
constexpr ProgramView view_of(const ProgramView& program) { return program; }

}  // namespace serrate::abi

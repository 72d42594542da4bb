// The bytecode in which the core hands fused expressions to a backend.
#pragma once

#include <cstdint>

#include "serrate/dtype.hpp"

namespace serrate::abi {

/// The types in which the interpreter computes. Narrower dtypes are widened when loaded.
enum class Lane : std::uint8_t { f32, i64, i32, f64, u64 };

constexpr Lane lane_of(DType dtype) {
  switch (dtype) {
    case DType::float32: return Lane::f32;
    case DType::float64: return Lane::f64;
    case DType::uint64: return Lane::u64;
    case DType::int64:
    case DType::uint32: return Lane::i64;
    default: return Lane::i32;
  }
}

/// As an instruction's storage: an int64 in memory, of which the interpreter holds the low half.
inline constexpr auto int64_in_i32 = static_cast<DType>(255);

constexpr bool is_wide(Lane lane) { return lane != Lane::f32 && lane != Lane::i32; }

/// `a`, `b` and `c` are an instruction's inputs, and `m` is its operand.
enum class Op : std::uint8_t {
  load,      // m[position], or 0 past its end
  fill,      // the bits of m.value
  splat,     // m[0]
  gather,    // m[a]; an index outside m reads some element of it
  position,  // position + m.value
  store,     // m[position] = a
  stage,     // hands a to the kernel that runs the program
  scatter,   // m[b] = a, where b is inside m
  check,     // reports the lowest position at which a holds, under fault number m.value
  search,    // how many elements of the ascending float64 m are at most a
  rank,      // the set bits of m before bit a; operand number c has their totals for each word
  quotient,  // the int32 a over the positive divisor whose Reciprocal is m.value, rounded down
  select,    // a ? b : c
  wrap,      // a, reduced to the range of `storage`
  convert,   // a, as `storage`

  add,
  subtract,
  multiply,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  minimum,
  maximum,
  negative,
  absolute,
  floor_divide,
  remainder,
  fmod,
  power,

  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  popcount,
  choose,  // the binomial coefficient of a and b, or the largest int64 if it is larger

  divide,
  sqrt,
  hypot,
  copysign,
  floor,
  ceil,
  trunc,
  rint,
  exp,
  log,
  sin,
  cos,
  sinh,
  cosh,
  cbrt,
  exp2,
  expm1,
  log2,
  log10,
  log1p,
  tan,
  asin,
  acos,
  atan,
  atan2,
  tanh,
  asinh,
  acosh,
  atanh,
};

constexpr bool is_unary(Op op) {
  return op == Op::negative || op == Op::absolute || op == Op::popcount || op == Op::sqrt ||
         (op >= Op::floor && op != Op::atan2);
}

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }

/// Whether an instruction's `b` may be a constant. Any other constant is put in a slot by `fill`.
constexpr bool takes_constant(Op op) {
  return (op >= Op::add && op <= Op::maximum) || (op >= Op::bit_and && op <= Op::shift_right) ||
         op == Op::divide;
}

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
  static constexpr std::uint32_t codes = (static_cast<std::uint32_t>(Op::atanh) + 1) * lanes;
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
  FaultRecord faults;
  Instruction instructions[max_instructions];
  Operand operands[max_operands];
};

}  // namespace serrate::abi

// The interpreter's instructions, and the one table of the facts about them.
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
    case DType::boolean:
    case DType::int8:
    case DType::int16:
    case DType::int32:
    case DType::uint8:
    case DType::uint16: break;
  }
  return Lane::i32;
}

/// For code that picks among the dtypes in an order of its own.
inline constexpr int dtype_count = std::tuple_size_v<decltype(all_dtypes)>;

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
  guide,     // the int32 position that the kernel which runs the program has found for the item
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
  gcd,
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
  erf,
  erfc,
};

enum class Fold : std::uint8_t { sum, product, min, max, argmin, argmax };

struct OpTraits {
  enum class Form : std::uint8_t {
    special,  // The interpreter has a function of its own for the instruction.
    unary,    // The others are functions of their inputs, in kernels/arithmetic.hpp.
    binary,
    with_constant,  // Binary, and `b` may be a constant. `fill` puts any other constant in a slot.
    comparison,     // The same, with a boolean result.
  };
  /// Sets of lanes, with a bit for each `Lane`.
  enum Lanes : std::uint8_t {
    bits = 0b00010,
    narrow = 0b00100,
    positions = 0b00110,
    integers = 0b10110,
    reals = 0b01001,
    all = 0b11111,
  };

  /// Null for a number that is no opcode.
  const char* name = nullptr;
  Form form = Form::special;
  Lanes lanes{};
  /// In cheap instructions. The code of a dearer one is not repeated for each of a thread's items.
  int cost = 1;

  constexpr bool has(Lane lane) const { return (lanes >> static_cast<unsigned>(lane) & 1U) != 0; }
};

constexpr OpTraits traits_of(Op op) {
  using Form = OpTraits::Form;
  using Lanes = OpTraits::Lanes;
  constexpr int slow = 6;
  switch (op) {
    case Op::load: return {"load", Form::special, Lanes::bits};
    case Op::splat: return {"splat", Form::special, Lanes::bits};
    case Op::store: return {"store", Form::special, Lanes::bits};
    case Op::stage: return {"stage", Form::special, Lanes::bits};
    case Op::scatter: return {"scatter", Form::special, Lanes::bits};
    case Op::check: return {"check", Form::special, Lanes::bits};
    case Op::search: return {"search", Form::special, Lanes::bits};
    case Op::wrap: return {"wrap", Form::special, Lanes::bits};
    case Op::fill: return {"fill", Form::special, Lanes::positions};
    case Op::gather: return {"gather", Form::special, Lanes::positions};
    case Op::position: return {"position", Form::special, Lanes::positions};
    case Op::rank: return {"rank", Form::special, Lanes::positions};
    case Op::select: return {"select", Form::special, Lanes::positions};
    case Op::quotient: return {"quotient", Form::special, Lanes::narrow};
    case Op::guide: return {"guide", Form::special, Lanes::narrow};
    case Op::convert: return {"convert", Form::special, Lanes::all};
    case Op::add: return {"add", Form::with_constant, Lanes::all};
    case Op::subtract: return {"subtract", Form::with_constant, Lanes::all};
    case Op::multiply: return {"multiply", Form::with_constant, Lanes::all};
    case Op::minimum: return {"minimum", Form::with_constant, Lanes::all};
    case Op::maximum: return {"maximum", Form::with_constant, Lanes::all};
    case Op::equal: return {"equal", Form::comparison, Lanes::all};
    case Op::not_equal: return {"not_equal", Form::comparison, Lanes::all};
    case Op::less: return {"less", Form::comparison, Lanes::all};
    case Op::less_equal: return {"less_equal", Form::comparison, Lanes::all};
    case Op::greater: return {"greater", Form::comparison, Lanes::all};
    case Op::greater_equal: return {"greater_equal", Form::comparison, Lanes::all};
    case Op::negative: return {"negative", Form::unary, Lanes::all};
    case Op::absolute: return {"absolute", Form::unary, Lanes::all};
    case Op::floor_divide: return {"floor_divide", Form::binary, Lanes::all, slow};
    case Op::remainder: return {"remainder", Form::binary, Lanes::all, slow};
    case Op::fmod: return {"fmod", Form::binary, Lanes::all, slow};
    case Op::power: return {"power", Form::binary, Lanes::all, slow};
    case Op::bit_and: return {"bit_and", Form::with_constant, Lanes::integers};
    case Op::bit_or: return {"bit_or", Form::with_constant, Lanes::integers};
    case Op::bit_xor: return {"bit_xor", Form::with_constant, Lanes::integers};
    case Op::shift_left: return {"shift_left", Form::with_constant, Lanes::integers};
    case Op::shift_right: return {"shift_right", Form::with_constant, Lanes::integers};
    case Op::popcount: return {"popcount", Form::unary, Lanes::bits};
    case Op::gcd: return {"gcd", Form::binary, Lanes::integers, 100};
    case Op::choose: return {"choose", Form::binary, Lanes::bits, 100};
    case Op::divide: return {"divide", Form::with_constant, Lanes::reals};
    case Op::hypot: return {"hypot", Form::binary, Lanes::reals, 2};
    case Op::copysign: return {"copysign", Form::binary, Lanes::reals};
    case Op::atan2: return {"atan2", Form::binary, Lanes::reals, slow};
    case Op::sqrt: return {"sqrt", Form::unary, Lanes::reals};
    case Op::floor: return {"floor", Form::unary, Lanes::reals};
    case Op::ceil: return {"ceil", Form::unary, Lanes::reals};
    case Op::trunc: return {"trunc", Form::unary, Lanes::reals};
    case Op::rint: return {"rint", Form::unary, Lanes::reals};
    case Op::exp: return {"exp", Form::unary, Lanes::reals, slow};
    case Op::log: return {"log", Form::unary, Lanes::reals, slow};
    case Op::sin: return {"sin", Form::unary, Lanes::reals, slow};
    case Op::cos: return {"cos", Form::unary, Lanes::reals, slow};
    case Op::sinh: return {"sinh", Form::unary, Lanes::reals, slow};
    case Op::cosh: return {"cosh", Form::unary, Lanes::reals, slow};
    case Op::cbrt: return {"cbrt", Form::unary, Lanes::reals, slow};
    case Op::exp2: return {"exp2", Form::unary, Lanes::reals, slow};
    case Op::expm1: return {"expm1", Form::unary, Lanes::reals, slow};
    case Op::log2: return {"log2", Form::unary, Lanes::reals, slow};
    case Op::log10: return {"log10", Form::unary, Lanes::reals, slow};
    case Op::log1p: return {"log1p", Form::unary, Lanes::reals, slow};
    case Op::tan: return {"tan", Form::unary, Lanes::reals, slow};
    case Op::asin: return {"asin", Form::unary, Lanes::reals, slow};
    case Op::acos: return {"acos", Form::unary, Lanes::reals, slow};
    case Op::atan: return {"atan", Form::unary, Lanes::reals, slow};
    case Op::tanh: return {"tanh", Form::unary, Lanes::reals, slow};
    case Op::asinh: return {"asinh", Form::unary, Lanes::reals, slow};
    case Op::acosh: return {"acosh", Form::unary, Lanes::reals, slow};
    case Op::atanh: return {"atanh", Form::unary, Lanes::reals, slow};
    case Op::erf: return {"erf", Form::unary, Lanes::reals, slow};
    case Op::erfc: return {"erfc", Form::unary, Lanes::reals, slow};
  }
  return {};
}

inline constexpr std::uint32_t op_count = [] {
  std::uint32_t count = 0;
  while (traits_of(static_cast<Op>(count)).name != nullptr) ++count;
  return count;
}();

constexpr bool is_comparison(Op op) { return traits_of(op).form == OpTraits::Form::comparison; }

/// Whether an instruction needs few registers: a cheap one, or a maths function of float32.
constexpr bool is_plain(Op op, Lane lane) {
  const OpTraits traits = traits_of(op);
  if (traits.cost == 1) return op != Op::search;
  return traits.lanes == OpTraits::Lanes::reals && lane == Lane::f32;
}

constexpr bool takes_constant(Op op) {
  return traits_of(op).form == OpTraits::Form::with_constant || is_comparison(op);
}

}  // namespace serrate::abi

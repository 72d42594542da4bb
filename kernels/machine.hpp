// Where the interpreter keeps a tile's values: in registers on a GPU, in arrays on a CPU.
//
// A machine gives the inputs of the current instruction by `a`, `b` and `c`, takes its result by
// `set`, and calls a function for each of the thread's items by `each`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/portability.hpp"
#include "serrate/abi/program.hpp"

namespace serrate::kernels {

/// Each thread holds `Items` items, a team's width apart so that loads coalesce. The last result
/// stays in registers and the slots are team scratch, of which a thread touches only its own part.
template <int Threads, int Items>
class RegisterMachine {
 public:
  static constexpr int width = Threads * Items;
  static constexpr bool unrolled = true;

  static constexpr std::size_t scratch_bytes(int slots) {
    return static_cast<std::size_t>(slots) * width * sizeof(Half);
  }

  SERRATE_INLINE RegisterMachine(void* scratch, int rank, int /*count*/)
      : slots_(static_cast<Half*>(scratch) + rank), rank_(rank) {}

  SERRATE_INLINE void begin(const abi::Program& program, const abi::Instruction& instruction) {
    if (instruction.b == abi::accumulator) {
      b_ = a_;
    } else if (instruction.b != abi::nowhere) {
      fetch(b_, program, instruction.b, (instruction.widths & abi::Instruction::wide_b) != 0);
    }
    if (instruction.a < abi::accumulator) {
      fetch(a_, program, instruction.a, (instruction.widths & abi::Instruction::wide_a) != 0);
    }
  }

  /// `c` is always a slot, and is read where it lies.
  SERRATE_INLINE void begin_c(abi::Place place) { c_ = slots_ + place * width; }

  SERRATE_INLINE void end(const abi::Instruction& instruction) {
    if (instruction.result == abi::nowhere) return;
    Half* slot = slots_ + instruction.result * width;
    each([&](int k, int) { slot[k * Threads] = a_.low[k]; });
    if ((instruction.widths & abi::Instruction::wide_result) == 0) return;
    each([&](int k, int) { slot[width + k * Threads] = a_.high[k]; });
  }

  /// Calls `function(k, item)`, where `k` selects a value and `item` counts from the tile's start.
  template <class Function>
  SERRATE_INLINE void each(const Function& function) const {
    SERRATE_UNROLL
    for (int k = 0; k < Items; ++k) function(k, k * Threads + rank_);
  }

  template <class Below, class Beyond>
  SERRATE_INLINE void each(int limit, const Below& below, const Beyond& beyond) const {
    each([&](int k, int item) { item < limit ? below(k, item) : beyond(k, item); });
  }

  template <class T>
  SERRATE_INLINE T a(int k) const {
    return join<T>(a_.low[k], a_.high[k]);
  }
  template <class T>
  SERRATE_INLINE T b(int k) const {
    return join<T>(b_.low[k], b_.high[k]);
  }
  template <class T>
  SERRATE_INLINE T c(int k) const {
    return join<T>(c_[k * Threads], sizeof(T) > sizeof(Half) ? c_[width + k * Threads] : 0);
  }

  template <class T>
  SERRATE_INLINE void set(int k, T value) {
    if constexpr (sizeof(T) == sizeof(Half)) {
      a_.low[k] = bit_cast<Half>(value);
    } else {
      const auto bits = bit_cast<std::uint64_t>(value);
      a_.low[k] = static_cast<Half>(bits);
      a_.high[k] = static_cast<Half>(bits >> 32U);
    }
  }

 private:
  using Half = std::uint32_t;

  // Split in halves, so that 32-bit instructions leave the upper registers alone.
  struct Registers {
    Half low[Items];
    Half high[Items];
  };

  template <class T>
  SERRATE_INLINE static T join(Half low, [[maybe_unused]] Half high) {
    if constexpr (sizeof(T) == sizeof(Half)) {
      return bit_cast<T>(low);
    } else {
      return bit_cast<T>(std::uint64_t{high} << 32U | low);
    }
  }

  SERRATE_INLINE void fetch(Registers& to, const abi::Program& program, abi::Place place,
                            bool wide) const {
    if (place >= abi::first_constant) {
      const auto bits =
          bit_cast<std::uint64_t>(program.operands[place - abi::first_constant].value);
      each([&](int k, int) { to.low[k] = static_cast<Half>(bits); });
      if (wide) each([&](int k, int) { to.high[k] = static_cast<Half>(bits >> 32U); });
    } else {
      const Half* slot = slots_ + place * width;
      each([&](int k, int) { to.low[k] = slot[k * Threads]; });
      if (wide) each([&](int k, int) { to.high[k] = slot[width + k * Threads]; });
    }
  }

  Registers a_;
  Registers b_;
  const Half* c_ = nullptr;
  Half* slots_;
  int rank_;
};

/// One thread holds the whole tile, in arrays that stay in its first-level cache, and each
/// instruction is a loop that the compiler vectorises.
template <int Items>
class ArrayMachine {
 public:
  static constexpr int width = Items;
  static constexpr bool unrolled = false;

  static constexpr std::size_t scratch_bytes(int slots) {
    return static_cast<std::size_t>(constant_slots + slots) * slot_bytes;
  }

  // Whole vectors only: a scalar remainder loop would call other maths functions, and a value's
  // last bit would then depend on its position.
  SERRATE_INLINE ArrayMachine(void* scratch, int /*rank*/, int count)
      : scratch_(static_cast<std::byte*>(scratch)), vectors_(divide_up(count, vector_items)) {}

  SERRATE_INLINE void begin(const abi::Program& program, const abi::Instruction& instruction) {
    a_ = locate(program, instruction.a, (instruction.widths & abi::Instruction::wide_a) != 0, 0);
    b_ = locate(program, instruction.b, (instruction.widths & abi::Instruction::wide_b) != 0, 2);
    result_ = slot(instruction.result);
  }

  SERRATE_INLINE void begin_c(abi::Place place) { c_ = slot(place); }

  SERRATE_INLINE void end(const abi::Instruction& /*instruction*/) {}

  template <class Function>
  SERRATE_INLINE void each(const Function& function) const {
    loop(0, vectors_ * vector_items, function);
  }

  template <class Below, class Beyond>
  SERRATE_INLINE void each(int limit, const Below& below, const Beyond& beyond) const {
    loop(0, limit, below);
    loop(limit, vectors_ * vector_items, beyond);
  }

  template <class T>
  SERRATE_INLINE T a(int k) const {
    return static_cast<const T*>(a_)[k];
  }
  template <class T>
  SERRATE_INLINE T b(int k) const {
    return static_cast<const T*>(b_)[k];
  }
  template <class T>
  SERRATE_INLINE T c(int k) const {
    return static_cast<const T*>(c_)[k];
  }

  template <class T>
  SERRATE_INLINE void set(int k, T value) const {
    static_cast<T*>(result_)[k] = value;
  }

 private:
  static constexpr int vector_items = 16;
  static constexpr int constant_slots = 4;
  // The extra cache line keeps slots from lying a multiple of 4 KiB apart.
  static constexpr std::size_t slot_bytes = Items * sizeof(float) + 64;
  static_assert(Items % vector_items == 0);

  template <class Function>
  SERRATE_INLINE static void loop(int first, int last, const Function& function) {
    SERRATE_VECTORIZE
    for (int k = first; k < last; ++k) function(k, k);
  }

  SERRATE_INLINE void* slot(abi::Place place) const {
    return place == abi::nowhere ? scratch_ : scratch_ + (constant_slots + place) * slot_bytes;
  }

  SERRATE_INLINE const void* locate(const abi::Program& program, abi::Place place, bool wide,
                                    int spare_slot) const {
    if (place < abi::first_constant || place == abi::nowhere) return slot(place);
    const Index bits = program.operands[place - abi::first_constant].value;
    const Index pattern = wide ? bits : bit_cast<Index>(std::uint32_t(bits) * 0x100000001U);
    void* spare = scratch_ + spare_slot * slot_bytes;
    loop(0, vectors_ * (wide ? vector_items : vector_items / 2),
         [=](int k, int) { static_cast<Index*>(spare)[k] = pattern; });
    return spare;
  }

  std::byte* scratch_;
  int vectors_;
  const void* a_ = nullptr;
  const void* b_ = nullptr;
  const void* c_ = nullptr;
  void* result_ = nullptr;
};

}  // namespace serrate::kernels

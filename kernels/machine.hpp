// Where the interpreter keeps a tile's values, and how it runs over them.
//
// `read<T>(place)` gives something that `k` indexes, and `write(place, function)` makes a value of
// `function(k, item)`, where `item` counts from the tile's start.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/portability.hpp"
#include "serrate/abi/program.hpp"

namespace serrate::kernels {

/// A constant's value. A narrow one is in the low half of its operand.
template <class T>
SERRATE_INLINE T constant_at(const abi::Program& program, abi::Place place) {
  const Index bits = program.operands[place % abi::Program::max_operands].value;
  if constexpr (sizeof(T) == sizeof bits) {
    return bit_cast<T>(bits);
  } else {
    return bit_cast<T>(static_cast<std::uint32_t>(bits));
  }
}

/// Each thread of a team holds `Items` items, a team's width apart so that loads coalesce. It keeps
/// them in 16-byte cells of team scratch that no other thread touches, and has them in registers
/// for one instruction only. Values that stayed in registers would be copied at every branch of
/// the interpreter, which costs far more.
template <int Threads, int Items>
class CellMachine {
 public:
  static constexpr int width = Threads * Items;
  static constexpr bool unrolled = true;

  static constexpr std::size_t scratch_bytes(int slots) {
    return static_cast<std::size_t>(slots) * width * sizeof(float);
  }

  template <class T>
  struct alignas(16) Cell {
    static constexpr int size = 16 / sizeof(T);
    T items[size];
  };

  template <class T>
  struct Values {
    static constexpr int count = Items / Cell<T>::size;
    Cell<T> cells[count];

    SERRATE_INLINE T& operator[](int k) {
      return cells[k / Cell<T>::size].items[k % Cell<T>::size];
    }
    SERRATE_INLINE T operator[](int k) const {
      return cells[k / Cell<T>::size].items[k % Cell<T>::size];
    }
  };

  SERRATE_INLINE CellMachine(void* scratch, int rank, int /*count*/)
      : cells_(static_cast<Words*>(scratch) + rank), rank_(rank) {}

  template <class T>
  SERRATE_INLINE Values<T> read(const abi::Program& program, abi::Place place,
                                int /*input*/) const {
    Values<T> values;
    if (place >= abi::first_constant) {
      const T value = constant_at<T>(program, place);
      each([&](int k, int) { values[k] = value; });
    } else {
      SERRATE_UNROLL
      for (int i = 0; i < Values<T>::count; ++i)
        values.cells[i] = bit_cast<Cell<T>>(slot(place)[i * Threads]);
    }
    return values;
  }

  /// Every input has been read by now, so the result may take their slots.
  template <class Function>
  SERRATE_INLINE void write(abi::Place place, const Function& function) const {
    Values<decltype(function(0, 0))> values;
    each([&](int k, int item) { values[k] = function(k, item); });
    SERRATE_UNROLL
    for (int i = 0; i < values.count; ++i)
      slot(place)[i * Threads] = bit_cast<Words>(values.cells[i]);
  }

  /// The same, with zeros from `limit` on.
  template <class Function>
  SERRATE_INLINE void write(abi::Place place, int limit, const Function& function) const {
    using T = decltype(function(0, 0));
    if (limit == width) return write(place, function);
    write(place, [&](int k, int item) { return item < limit ? function(k, item) : T{}; });
  }

  template <class Function>
  SERRATE_INLINE void each(int limit, const Function& function) const {
    each([&](int k, int item) {
      if (item < limit) function(k, item);
    });
  }

 private:
  using Words = Cell<std::uint32_t>;
  static_assert(Items % Words::size == 0);

  template <class Function>
  SERRATE_INLINE void each(const Function& function) const {
    SERRATE_UNROLL
    for (int k = 0; k < Items; ++k) function(k, k * Threads + rank_);
  }

  SERRATE_INLINE Words* slot(abi::Place place) const {
    return cells_ + place * (width / Words::size);
  }

  Words* cells_;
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

  /// A constant is repeated into the spare slots of its input, of which there are three.
  template <class T>
  SERRATE_INLINE const T* read(const abi::Program& program, abi::Place place, int input) const {
    if (place < abi::first_constant) return slot<T>(constant_slots + place);
    T* spare = slot<T>(2 * input);
    const T value = constant_at<T>(program, place);
    loop(0, padded(), [=](int k, int) { spare[k] = value; });
    return spare;
  }

  template <class Function>
  SERRATE_INLINE void write(abi::Place place, const Function& function) const {
    auto* to = slot<decltype(function(0, 0))>(constant_slots + place);
    loop(0, padded(), [&](int k, int item) { to[k] = function(k, item); });
  }

  template <class Function>
  SERRATE_INLINE void write(abi::Place place, int limit, const Function& function) const {
    auto* to = slot<decltype(function(0, 0))>(constant_slots + place);
    loop(0, limit, [&](int k, int item) { to[k] = function(k, item); });
    loop(limit, padded(), [&](int k, int) { to[k] = 0; });
  }

  template <class Function>
  SERRATE_INLINE void each(int limit, const Function& function) const {
    loop(0, limit, function);
  }

 private:
  static constexpr int vector_items = 16;
  static constexpr int constant_slots = 6;
  // The extra cache line keeps slots from lying a multiple of 4 KiB apart.
  static constexpr std::size_t slot_bytes = Items * sizeof(float) + 64;
  static_assert(Items % vector_items == 0);

  template <class Function>
  SERRATE_INLINE static void loop(int first, int last, const Function& function) {
    SERRATE_VECTORIZE
    for (int k = first; k < last; ++k) function(k, k);
  }

  SERRATE_INLINE int padded() const { return vectors_ * vector_items; }

  template <class T>
  SERRATE_INLINE T* slot(int number) const {
    return static_cast<T*>(static_cast<void*>(scratch_ + number * slot_bytes));
  }

  std::byte* scratch_;
  int vectors_;
};

}  // namespace serrate::kernels

// Where the interpreter keeps a tile's values, and how it runs over them.
//
// `read<T>(slot)` gives something that `k` indexes, and `write(slot, function)` makes a value of
// `function(k, item)`, where `item` counts from the tile's start. `transform` is for
// instructions whose code is too long to repeat for each of a thread's items.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/portability.hpp"
#include "serrate/abi/program.hpp"

namespace serrate::kernels {

/// Each thread of a team holds `Items` items, a team's width apart so that loads coalesce, or in
/// fours if the program `streams`. It keeps them in 16-byte cells of team scratch that no other
/// thread touches, and has them in registers for one instruction only. Values that stayed in
/// registers would be copied at every branch of the interpreter, which costs far more.
template <int Threads, class Shape>
class CellMachine {
  static constexpr int Items = Shape::items;

 public:
  static constexpr int width = Threads * Items;
  static constexpr bool is_plain = requires { Shape::is_plain; };
  static constexpr bool has_few_registers = true;
  /// Whether it has a faster way for a program that `streams`.
  static constexpr bool can_stream = Shape::can_fetch;
  /// Whether to try a remainder without `fmod`.
  template <class T>
  static constexpr bool shortens_remainder = std::is_same_v<T, float>;
  using Lookups = void;

  /// Other teams hide the wait.
  template <class... Arguments>
  SERRATE_INLINE void gather_ahead(const Arguments&... /*arguments*/) const {}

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

  /// Hides the rank from the optimiser, which would otherwise compute every instruction's
  /// positions and bounds before the loop, and spill them.
  SERRATE_INLINE CellMachine for_instruction() const {
    CellMachine same = *this;
    same.rank_ = opaque(rank_);
    return same;
  }

  /// Sends for the items of a later tile, if they are among the `left` that follow `from`. An
  /// instruction waits for its loads, so otherwise too few would be in flight.
  template <class T>
  SERRATE_INLINE void read_ahead(const T* from, Index left) const {
    if (rank_ == 0 && left >= Shape::items_ahead + width) {
      Shape::prefetch(from + Shape::items_ahead, width * sizeof(T));
    }
  }

  /// Starts to fill each of a value's cells with neighbouring items.
  SERRATE_INLINE void fetch_cells(abi::Slot place, const void* from) const {
    const Words* own = static_cast<const Words*>(from) + rank_;
    SERRATE_UNROLL
    for (int i = 0; i < width / Words::size; i += Threads) Shape::fetch(slot(place) + i, own + i);
  }

  SERRATE_INLINE static void await_cells() { Shape::await_fetches(); }

  /// Stores a value whose cells hold neighbouring items.
  template <class Stored>
  SERRATE_INLINE void store_cells(abi::Slot place, Stored* to) const {
    struct alignas(Words::size * sizeof(Stored)) Run {
      Stored items[Words::size];
    };
    const auto values = read<std::uint32_t>(place);
    SERRATE_UNROLL
    for (int i = 0; i < values.count; ++i) {
      Run run;
      SERRATE_UNROLL
      for (int k = 0; k < Words::size; ++k)
        run.items[k] = static_cast<Stored>(values.cells[i].items[k]);
      static_cast<Run*>(static_cast<void*>(to))[i * Threads + rank_] = run;
    }
  }

  template <class T>
  SERRATE_INLINE Values<T> read(abi::Slot place) const {
    Values<T> values;
    SERRATE_UNROLL
    for (int i = 0; i < Values<T>::count; ++i)
      values.cells[i] = bit_cast<Cell<T>>(slot(place)[i * Threads]);
    return values;
  }

  template <class T, class Function>
  SERRATE_INLINE void transform(abi::Slot result, abi::Slot a, abi::Slot b,
                                const Function& function) const {
    SERRATE_NO_UNROLL
    for (int i = 0; i < Values<T>::count * Threads; i += Threads) {
      auto x = bit_cast<Cell<T>>(slot(a)[i]);
      const auto y = bit_cast<Cell<T>>(slot(b)[i]);
      SERRATE_UNROLL
      for (int k = 0; k < Cell<T>::size; ++k) x.items[k] = function(x.items[k], y.items[k]);
      slot(result)[i] = bit_cast<Words>(x);
    }
  }

  /// Every input has been read by now, so the result may take their slots.
  template <class Function>
  SERRATE_INLINE void write(abi::Slot place, const Function& function) const {
    Values<decltype(function(0, 0))> values;
    each([&](int k, int item) { values[k] = function(k, item); });
    SERRATE_UNROLL
    for (int i = 0; i < values.count; ++i)
      slot(place)[i * Threads] = bit_cast<Words>(values.cells[i]);
  }

  /// The same, with zeros from `limit` on.
  template <class Function>
  SERRATE_INLINE void write(abi::Slot place, int limit, const Function& function) const {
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

  SERRATE_INLINE Words* slot(abi::Slot place) const {
    return cells_ + place * (width / Words::size);
  }

  Words* cells_;
  int rank_;
};

/// One thread holds the whole tile, in arrays that stay in its first-level cache, and each
/// instruction is a loop that the compiler vectorises, or else one of `Maths`: if
/// `Maths::has<op, T>`, then `Maths::apply(op, a, b, to, count)` takes whole vectors.
template <int Items, class Maths, class VectorLookups = void>
class ArrayMachine {
 public:
  static constexpr int width = Items;
  static constexpr bool is_plain = false;
  static constexpr bool has_few_registers = false;
  static constexpr bool can_stream = false;
  template <class T>
  static constexpr bool shortens_remainder = std::is_floating_point_v<T>;
  /// An instruction set's way to gather or rank a whole vector at once, if it has one.
  using Lookups = VectorLookups;

  static constexpr std::size_t scratch_bytes(int slots) {
    return static_cast<std::size_t>(slots) * slot_bytes;
  }

  // Whole vectors only, so that no instruction needs a scalar loop for the rest.
  SERRATE_INLINE ArrayMachine(void* scratch, int /*rank*/, int count)
      : scratch_(static_cast<std::byte*>(scratch)), vectors_(divide_up(count, vector_items)) {}

  SERRATE_INLINE ArrayMachine for_instruction() const { return *this; }

  /// Sends for the next tile's items. A CPU does so by itself only while it reads, and would leave
  /// its memory idle during the other instructions.
  template <class T>
  SERRATE_INLINE static void read_ahead(const T* from, Index left) {
    prefetch(from, Items, smaller<Index>(left, 2 * Items));
  }

  /// The same for a gather, on the guess that its positions go on rising as they have.
  template <class T, class Position>
  SERRATE_INLINE void gather_ahead(const T* from, const Position* index, Position last,
                                   int count) const {
    constexpr Position most_items = 8 * Items;
    if (count < Items / 4) return;
    const Position reached = index[count - 1];
    const Position span = reached - index[0];
    if (reached >= last || span > most_items) return;
    prefetch(from + reached, 0, smaller<Index>(span + span / 4 + 16, last - reached));
  }

  template <class T>
  SERRATE_INLINE const T* read(abi::Slot place) const {
    return slot<T>(place);
  }

  template <class T, class Function>
  SERRATE_INLINE void transform(abi::Slot result, abi::Slot a, abi::Slot b,
                                const Function& function) const {
    write(result, [&, x = slot<T>(a), y = slot<T>(b)](int k, int) { return function(x[k], y[k]); });
  }

  template <abi::Op op, class T>
    requires Maths::template
  has<op, T> SERRATE_INLINE void call_maths(abi::Slot result, abi::Slot a, abi::Slot b) const {
    Maths::apply(op, slot<T>(a), slot<T>(b), slot<T>(result), padded());
  }

  template <class Function>
  SERRATE_INLINE void write(abi::Slot place, const Function& function) const {
    auto* to = slot<decltype(function(0, 0))>(place);
    loop(0, padded(), [&](int k, int item) { to[k] = function(k, item); });
  }

  template <class Function>
  SERRATE_INLINE void write(abi::Slot place, int limit, const Function& function) const {
    auto* to = slot<decltype(function(0, 0))>(place);
    loop(0, limit, [&](int k, int item) { to[k] = function(k, item); });
    loop(limit, padded(), [&](int k, int) { to[k] = 0; });
  }

  template <class Function>
  SERRATE_INLINE void each(int limit, const Function& function) const {
    loop(0, limit, function);
  }

  /// Makes a value of `function(k)`, wherever `attempt(k, to)` fails to write a whole vector of it.
  template <class Function, class Attempt>
  SERRATE_INLINE void write_vectors(abi::Slot place, const Function& function,
                                    const Attempt& attempt) const {
    auto* to = slot<decltype(function(0))>(place);
    for (int first = 0; first < padded(); first += vector_items) {
      if (!attempt(first, to + first))
        loop(first, first + vector_items, [&](int k, int) { to[k] = function(k); });
    }
  }

 private:
  static constexpr int vector_items = 16;
  // The extra cache line keeps slots from lying a multiple of 4 KiB apart.
  static constexpr std::size_t slot_bytes = Items * sizeof(float) + 64;
  static_assert(Items % vector_items == 0);

  template <class Function>
  SERRATE_INLINE static void loop(int first, int last, const Function& function) {
    SERRATE_VECTORIZE
    for (int k = first; k < last; ++k) function(k, k);
  }

  template <class T>
  SERRATE_INLINE static void prefetch(const T* from, Index first, Index end) {
    for (Index i = first; i < end; i += 64 / sizeof(T)) __builtin_prefetch(from + i, 0, 2);
  }

  SERRATE_INLINE int padded() const { return vectors_ * vector_items; }

  template <class T>
  SERRATE_INLINE T* slot(abi::Slot number) const {
    return static_cast<T*>(static_cast<void*>(scratch_ + number * slot_bytes));
  }

  std::byte* scratch_;
  int vectors_;
};

}  // namespace serrate::kernels

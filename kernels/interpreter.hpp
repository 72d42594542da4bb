// Runs a fused program over one tile, one instruction at a time.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <cstdint>
#include <tuple>
#include <type_traits>

#include "kernels/arithmetic.hpp"
#include "kernels/machine.hpp"

namespace serrate::kernels {

/// The items that a program is run on, and where its staged value goes, in item order.
struct Stretch {
  Index first;
  int count;
  void* staging;
  /// In a guided program, each item's guide is this plus a `std::uint16_t` in `staging`.
  std::int32_t lowest_guide = 0;
  /// Whether the program `streams`, and there are as many items as the machine is wide.
  bool streams = false;
};

/// A machine that computes `op` on `T` by a library of its own, and not by `apply`.
template <class Machine, Op op, class T>
concept HasMaths = requires(const Machine machine, abi::Slot slot) {
  machine.template call_maths<op, T>(slot, slot, slot);
};

/// `Program` is `abi::Program` or `abi::ProgramView`.
template <class Machine, class Program = abi::ProgramView>
class Interpreter {
 public:
  /// `stretch.count` is at most `Machine::width`. All threads of a team call this, and none waits.
  SERRATE_INLINE static void run(const Program& program, Stretch stretch, void* scratch, int rank) {
    const Machine machine(scratch, rank, stretch.count);
    SERRATE_NO_UNROLL
    for (int i = 0; i < program.length; ++i) {
      Interpreter(program, i, machine.for_instruction(), stretch).dispatch();
    }
  }

 private:
  using I32 = std::int32_t;
  using I64 = std::int64_t;
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  SERRATE_INLINE Interpreter(const Program& program, int number, Machine machine, Stretch stretch)
      : program_(program),
        number_(number),
        instruction_(program.instructions[number]),
        machine_(machine),
        stretch_(stretch) {}

  /// Calls `function(stored, held)` with the types in which a dtype is moved, regardless of what
  /// its bits mean.
  template <class Function>
  SERRATE_INLINE static void with_storage(DType storage, const Function& function) {
    static_assert(abi::dtype_count == 11, "a new dtype needs its storage here");
    if (storage == DType::float32 || storage == DType::int32) {
      function(I32{}, I32{});
    } else if (storage == abi::int64_in_i32) {
      function(I64{}, I32{});
    } else if (storage == DType::int64 || storage == DType::float64 || storage == DType::uint64) {
      function(I64{}, I64{});
    } else if (storage == DType::boolean || storage == DType::uint8) {
      function(std::uint8_t{}, I32{});
    } else if (storage == DType::int8) {
      function(std::int8_t{}, I32{});
    } else if (storage == DType::int16) {
      function(std::int16_t{}, I32{});
    } else if (storage == DType::uint16) {
      function(std::uint16_t{}, I32{});
    } else {
      function(U32{}, I64{});
    }
  }

  template <class Function>
  SERRATE_INLINE static void with_lane(abi::Lane lane, const Function& function) {
    if (lane == abi::Lane::f32) {
      function(float{});
    } else if (lane == abi::Lane::i64) {
      function(I64{});
    } else if (lane == abi::Lane::i32) {
      function(I32{});
    } else if (lane == abi::Lane::f64) {
      function(double{});
    } else {
      function(U64{});
    }
  }

  template <class Position>
  static constexpr bool has_lookups =
      !std::is_void_v<typename Machine::Lookups> && sizeof(Position) == 4;

  template <class T>
  SERRATE_INLINE auto a() const {
    return machine_.template read<T>(instruction_.a());
  }
  template <class T>
  SERRATE_INLINE auto b() const {
    return machine_.template read<T>(instruction_.b());
  }
  SERRATE_INLINE abi::Operand memory() const { return program_.operands[instruction_.operand()]; }

  /// A load or gather has no `c`, and a block plan sets it where prefetching would be wasted.
  SERRATE_INLINE bool is_cached() const { return instruction_.c() != 0; }

  /// A narrow constant is in the low half of its operand.
  template <class T>
  SERRATE_INLINE T constant() const {
    using Bits = std::conditional_t<sizeof(T) == sizeof(U64), U64, U32>;
    return bit_cast<T>(static_cast<Bits>(memory().value));
  }

  /// Makes the result of `function(k)`.
  template <class Function>
  SERRATE_INLINE void give(const Function& function) const {
    machine_.write(instruction_.result(), [&](int k, int) { return function(k); });
  }

  // Only a real switch becomes one jump, and C++ cannot generate its cases from a pack.
  // clang-format off
#define SERRATE_CASE(code) case (code): return execute<(code)>();
#define SERRATE_CASES_OF_OP(op) \
  SERRATE_CASE(5 * (op)) SERRATE_CASE(5 * (op) + 1) SERRATE_CASE(5 * (op) + 2) \
  SERRATE_CASE(5 * (op) + 3) SERRATE_CASE(5 * (op) + 4)
#define SERRATE_CASES_OF_8_OPS(op) \
  SERRATE_CASES_OF_OP(op) SERRATE_CASES_OF_OP((op) + 1) SERRATE_CASES_OF_OP((op) + 2) \
  SERRATE_CASES_OF_OP((op) + 3) SERRATE_CASES_OF_OP((op) + 4) SERRATE_CASES_OF_OP((op) + 5) \
  SERRATE_CASES_OF_OP((op) + 6) SERRATE_CASES_OF_OP((op) + 7)
  // clang-format on

  SERRATE_INLINE void dispatch() const {
    static_assert(abi::Instruction::lanes == 5 && abi::Instruction::codes <= 5 * 72);
    switch (instruction_.code()) {
      SERRATE_CASES_OF_8_OPS(0)
      SERRATE_CASES_OF_8_OPS(8)
      SERRATE_CASES_OF_8_OPS(16)
      SERRATE_CASES_OF_8_OPS(24)
      SERRATE_CASES_OF_8_OPS(32)
      SERRATE_CASES_OF_8_OPS(40)
      SERRATE_CASES_OF_8_OPS(48)
      SERRATE_CASES_OF_8_OPS(56)
      SERRATE_CASES_OF_8_OPS(64)
      default: return;
    }
  }

#undef SERRATE_CASE
#undef SERRATE_CASES_OF_OP
#undef SERRATE_CASES_OF_8_OPS

  template <U32 code>
  static constexpr Op op_of = static_cast<Op>(code / abi::Instruction::lanes);
  template <U32 code>
  using TypeOf = std::tuple_element_t<code % abi::Instruction::lanes,
                                      std::tuple<float, I64, I32, double, U64>>;

  template <U32 code>
  SERRATE_INLINE void execute() const {
    using T = TypeOf<code>;
    constexpr Op op = op_of<code>;
    constexpr auto lane = static_cast<abi::Lane>(code % abi::Instruction::lanes);
    constexpr abi::OpTraits traits = abi::traits_of(op);
    // clang-format off
    if constexpr (!traits.has(lane) || (Machine::is_plain && !abi::is_plain(op, lane))) return;
    else if constexpr (traits.form != abi::OpTraits::Form::special) compute<op, T>();
    else if constexpr (op == Op::load) load();
    else if constexpr (op == Op::fill) give([value = constant<T>()](int) { return value; });
    else if constexpr (op == Op::splat) splat();
    else if constexpr (op == Op::gather) gather<std::make_unsigned_t<T>>();
    else if constexpr (op == Op::position) position<T>();
    else if constexpr (op == Op::guide) guide();
    else if constexpr (op == Op::store) store(memory().address, stretch_.first);
    else if constexpr (op == Op::stage) store(stretch_.staging, 0);
    else if constexpr (op == Op::scatter) scatter();
    else if constexpr (op == Op::check) check();
    else if constexpr (op == Op::search) search();
    else if constexpr (op == Op::rank) rank<T>();
    else if constexpr (op == Op::quotient) quotient();
    else if constexpr (op == Op::select) select<T>();
    else if constexpr (op == Op::wrap) wrap();
    else if constexpr (op == Op::convert) change_lane<T>();
    else static_assert(is_unhandled<op>, "this opcode has no function");
    // clang-format on
  }

  SERRATE_INLINE void load() const {
    if constexpr (Machine::can_stream) {
      if (stretch_.streams) return stream_in();
    }
    const abi::Operand source = memory();
    const Index left = larger<Index>(source.value - stretch_.first, 0);
    const auto limit = static_cast<int>(smaller<Index>(left, stretch_.count));
    with_storage(instruction_.storage(), [&]<class Stored, class Held>(Stored, Held) {
      const Stored* from = static_cast<const Stored*>(source.address) + stretch_.first;
      if (!is_cached()) machine_.read_ahead(from, left);
      machine_.write(instruction_.result(), limit,
                     [&](int, int item) { return static_cast<Held>(from[item]); });
    });
  }

  /// Loads that follow each other are in flight together.
  SERRATE_INLINE void stream_in() const {
    const abi::Operand source = memory();
    const I32* from = static_cast<const I32*>(source.address) + stretch_.first;
    machine_.fetch_cells(instruction_.result(), from);
    machine_.read_ahead(from, source.value - stretch_.first);
    if (program_.instructions[number_ + 1].code() != instruction_.code()) machine_.await_cells();
  }

  SERRATE_INLINE void splat() const {
    with_storage(instruction_.storage(), [&]<class Stored, class Held>(Stored, Held) {
      const auto value = static_cast<Held>(*static_cast<const Stored*>(memory().address));
      give([&](int) { return value; });
    });
  }

  // Missing values carry the index -1, and a bad index may share a kernel with the check that
  // reports it. Neither result is ever shown, so it is enough to stay inside the array.
  template <class Position>
  SERRATE_INLINE void gather() const {
    const abi::Operand source = memory();
    const auto highest = static_cast<U64>(larger<Index>(source.value - 1, 0));
    const auto last = static_cast<Position>(smaller<U64>(highest, ~Position{0} / 2));
    const auto index = a<Position>();
    with_storage(instruction_.storage(), [&]<class Stored, class Held>(Stored, Held) {
      const auto* from = static_cast<const Stored*>(source.address);
      if (!is_cached()) machine_.gather_ahead(from, index, last, stretch_.count);
      look_up<Held>(from, index, last);
    });
  }

  // Apart from `gather`, since nvcc checks a discarded branch inside a generic lambda.
  template <class Held, class Stored, class Positions, class Position>
  SERRATE_INLINE void look_up(const Stored* from, const Positions& index, Position last) const {
    const auto one = [&](int k) { return static_cast<Held>(from[smaller(index[k], last)]); };
    if constexpr (has_lookups<Position> && sizeof(Stored) >= sizeof(Held)) {
      machine_.write_vectors(instruction_.result(), one, [&](int k, Held* to) {
        Machine::Lookups::gather(from, last, index + k, to);
        return true;
      });
    } else {
      give(one);
    }
  }

  template <class T>
  SERRATE_INLINE void position() const {
    const auto first = static_cast<T>(stretch_.first + memory().value);
    machine_.write(instruction_.result(),
                   [&](int, int item) { return apply<Op::add>(first, T{item}); });
  }

  SERRATE_INLINE void guide() const {
    const auto* found = static_cast<const std::uint16_t*>(stretch_.staging);
    machine_.write(instruction_.result(), stretch_.count,
                   [&](int, int item) { return stretch_.lowest_guide + I32{found[item]}; });
  }

  template <class T>
  SERRATE_INLINE void rank() const {
    using Position = std::make_unsigned_t<T>;
    const abi::Operand packed = memory();
    const auto* words = static_cast<const U64*>(packed.address);
    const auto* totals = static_cast<const I64*>(program_.operands[instruction_.c()].address);
    const auto last = static_cast<Position>(packed.value - 1);
    const auto before = [&](Position bit) {
      const Position word = smaller<Position>(bit / 64, last);
      return static_cast<T>(totals[word] + popcount(words[word] & ~(~U64{0} << bit % 64)));
    };
    if constexpr (has_lookups<Position>) {
      const auto bit = a<Position>();
      machine_.write_vectors(
          instruction_.result(), [&](int k) { return before(bit[k]); },
          [&](int k, T* to) { return Machine::Lookups::rank(words, totals, last, bit + k, to); });
    } else {
      // For all of a thread's items at once, this would need more registers than any other.
      machine_.template transform<T>(instruction_.result(), instruction_.a(), instruction_.a(),
                                     [&](T bit, T) { return before(static_cast<Position>(bit)); });
    }
  }

  SERRATE_INLINE void quotient() const {
    const auto divisor = constant<abi::Reciprocal>();
    const auto values = a<I32>();
    give([&](int k) { return floor_divide(values[k], divisor); });
  }

  SERRATE_INLINE void store(void* address, Index first) const {
    if constexpr (Machine::can_stream) {
      if (stretch_.streams && instruction_.storage() == DType::boolean)
        return machine_.store_cells(instruction_.a(), static_cast<std::uint8_t*>(address) + first);
      if (stretch_.streams)
        return machine_.store_cells(instruction_.a(), static_cast<U32*>(address) + first);
    }
    with_storage(instruction_.storage(), [&]<class Stored, class Held>(Stored, Held) {
      Stored* to = static_cast<Stored*>(address) + first;
      const auto values = a<Held>();
      machine_.each(stretch_.count,
                    [&](int k, int item) { to[item] = static_cast<Stored>(values[k]); });
    });
  }

  SERRATE_INLINE void scatter() const {
    const abi::Operand target = memory();
    const auto index = b<U64>();
    with_storage(instruction_.storage(), [&]<class Stored, class Held>(Stored, Held) {
      auto* to = static_cast<Stored*>(target.address);
      const auto values = a<Held>();
      machine_.each(stretch_.count, [&](int k, int) {
        if (index[k] < U64(target.value)) to[index[k]] = static_cast<Stored>(values[k]);
      });
    });
  }

  SERRATE_INLINE void check() const {
    const auto faults = a<I32>();
    int lowest = Machine::width;
    machine_.each(stretch_.count, [&](int k, int item) {
      lowest = smaller(lowest, faults[k] != 0 ? item : Machine::width);
    });
    if (lowest == Machine::width) return;
    const abi::FaultRecord record = program_.faults;
    const Index fault = memory().value;
    // Only the first to report writes to host memory, which is slow.
    auto* earliest = reinterpret_cast<AtomicIndex*>(record.positions + fault);
    if (Kokkos::atomic_fetch_min(earliest, static_cast<AtomicIndex>(stretch_.first + lowest)) ==
        INT64_MAX) {
      record.raised[fault] = 1;
    }
  }

  SERRATE_INLINE static Index count_at_most(const double* sorted, Index size, double value) {
    Index low = 0;
    for (; size > 1; size -= size / 2) low += sorted[low + size / 2] <= value ? size / 2 : 0;
    return low + Index{size == 1 && sorted[low] <= value};
  }

  SERRATE_INLINE void search() const {
    const abi::Operand sorted = memory();
    const auto* first = static_cast<const double*>(sorted.address);
    machine_.template transform<I64>(
        instruction_.result(), instruction_.a(), instruction_.a(),
        [&](I64 bits, I64) { return count_at_most(first, sorted.value, bit_cast<double>(bits)); });
  }

  template <class Held>
  SERRATE_INLINE void select() const {
    const auto condition = a<I32>();
    const auto if_true = b<Held>();
    const auto if_false = machine_.template read<Held>(instruction_.c());
    give([&](int k) {
      const Held chosen = if_true[k];
      const Held otherwise = if_false[k];
      return condition[k] != 0 ? chosen : otherwise;
    });
  }

  SERRATE_INLINE void wrap() const {
    with_storage(instruction_.storage(), [&]<class Stored, class Held>(Stored, Held) {
      const auto values = a<Held>();
      give([&](int k) { return static_cast<Held>(static_cast<Stored>(values[k])); });
    });
  }

  template <class From>
  SERRATE_INLINE void change_lane() const {
    const auto values = a<From>();
    with_lane(abi::lane_of(instruction_.storage()),
              [&]<class To>(To) { give([&](int k) { return convert<To>(values[k]); }); });
  }

  template <Op op, class T>
  SERRATE_INLINE static auto combine(T x, T y) {
    if constexpr (abi::is_comparison(op)) {
      return compare<op>(x, y);
    } else {
      return apply<op>(x, y);
    }
  }

  template <Op op, class T>
  SERRATE_INLINE void compute() const {
    constexpr bool is_unary = abi::traits_of(op).form == abi::OpTraits::Form::unary;
    constexpr bool takes_constant = abi::takes_constant(op);
    if constexpr (op == Op::remainder && Machine::template shortens_remainder<T>) {
      if (try_short_remainder(a<T>(), b<T>())) return;
    }
    if constexpr (op == Op::divide && sizeof(T) == 8 && Machine::has_few_registers) {
      // The function that this may call has no room beside all of a thread's items.
      const bool has_b = instruction_.b() != abi::Instruction::constant;
      machine_.template transform<T>(
          instruction_.result(), instruction_.a(), has_b ? instruction_.b() : instruction_.a(),
          [=, given = constant<T>()](T x, T y) { return apply<op>(x, has_b ? y : given); });
    } else if constexpr (abi::traits_of(op).cost > 1) {
      const abi::Slot second = is_unary ? instruction_.a() : instruction_.b();
      if constexpr (HasMaths<Machine, op, T>) {
        machine_.template call_maths<op, T>(instruction_.result(), instruction_.a(), second);
      } else {
        machine_.template transform<T>(instruction_.result(), instruction_.a(), second,
                                       [](T x, T y) { return apply<op>(x, y); });
      }
    } else {
      const auto x = a<T>();
      if (takes_constant && instruction_.b() == abi::Instruction::constant) {
        const T y = constant<T>();
        return give([&](int k) { return combine<op>(x[k], y); });
      }
      const auto y = is_unary ? x : b<T>();
      give([&](int k) { return combine<op>(x[k], y[k]); });
    }
  }

  /// `fmod` is a scalar loop, and wrapping angles is common enough to deserve better.
  template <class Values>
  SERRATE_INLINE bool try_short_remainder(const Values& x, const Values& y) const {
    int exceptions = 0;
    machine_.each(stretch_.count,
                  [&](int k, int) { exceptions += int{!has_short_quotient(x[k], y[k])}; });
    if (exceptions != 0) return false;
    give([&](int k) { return floored(short_remainder(x[k], y[k]), y[k]); });
    return true;
  }

  const Program& program_;
  int number_;
  abi::Instruction instruction_;
  Machine machine_;
  Stretch stretch_;
};

}  // namespace serrate::kernels

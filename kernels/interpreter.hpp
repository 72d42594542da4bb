// Runs a fused program over one tile, one instruction at a time.
#pragma once

#include <Kokkos_Atomic.hpp>

#include <cstdint>
#include <type_traits>

#include "kernels/arithmetic.hpp"
#include "kernels/machine.hpp"

namespace serrate::kernels {

/// The items that a program is run on, and where its staged value goes, in item order.
struct Stretch {
  Index first;
  int count;
  void* staging;
};

template <class Machine>
class Interpreter {
 public:
  /// `stretch.count` is at most `Machine::width`. All threads of a team call this, and none waits.
  SERRATE_INLINE static void run(const abi::Program& program, Stretch stretch, void* scratch,
                                 int rank) {
    const Machine machine(scratch, rank, stretch.count);
    SERRATE_NO_UNROLL
    for (int i = 0; i < program.length; ++i) {
      // One load of the whole instruction, rather than one for each field.
      const auto bits = bit_cast<U64>(program.instructions[i]);
      const Interpreter step(program, bit_cast<abi::Instruction>(bits), machine, stretch);
      step.instruction_.op < Op::add ? step.move() : step.compute();
    }
  }

 private:
  using I32 = std::int32_t;
  using I64 = std::int64_t;
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  SERRATE_INLINE Interpreter(const abi::Program& program, abi::Instruction instruction,
                             Machine machine, Stretch stretch)
      : program_(program), instruction_(instruction), machine_(machine), stretch_(stretch) {}

  /// Calls `function(stored, held)` with the types in which a dtype is moved, regardless of what
  /// its bits mean.
  template <class Function>
  SERRATE_INLINE static void with_storage(DType storage, const Function& function) {
    if (storage == DType::float32 || storage == DType::int32) {
      function(I32{}, I32{});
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

  template <class T>
  SERRATE_INLINE auto a() const {
    return machine_.template read<T>(program_, instruction_.a, 0);
  }
  template <class T>
  SERRATE_INLINE auto b() const {
    return machine_.template read<T>(program_, instruction_.b, 1);
  }
  SERRATE_INLINE abi::Operand memory() const { return program_.operands[instruction_.memory]; }

  /// Makes the result of `function(k)`.
  template <class Function>
  SERRATE_INLINE void give(const Function& function) const {
    machine_.write(instruction_.result, [&](int k, int) { return function(k); });
  }

  /// The instructions that touch memory or change a value's type.
  SERRATE_INLINE void move() const {
    const bool wide = abi::is_wide(instruction_.lane);
    switch (instruction_.op) {
      case Op::load: return load();
      case Op::splat: return splat();
      case Op::gather: return wide ? gather<U64>() : gather<U32>();
      case Op::position: return position();
      case Op::store: return store(memory().address, stretch_.first);
      case Op::stage: return store(stretch_.staging, 0);
      case Op::scatter: return scatter();
      case Op::check: return check();
      case Op::search: return search();
      case Op::select: return wide ? select<I64>() : select<I32>();
      case Op::wrap: return wrap();
      default: return change_lane();
    }
  }

  SERRATE_INLINE void load() const {
    const abi::Operand source = memory();
    const Index left = larger<Index>(source.value - stretch_.first, 0);
    const auto limit = static_cast<int>(smaller<Index>(left, stretch_.count));
    with_storage(instruction_.storage, [&]<class Stored, class Held>(Stored, Held) {
      const Stored* from = static_cast<const Stored*>(source.address) + stretch_.first;
      machine_.write(instruction_.result, limit, [&](int, int item) { return Held{from[item]}; });
    });
  }

  SERRATE_INLINE void splat() const {
    with_storage(instruction_.storage, [&]<class Stored, class Held>(Stored, Held) {
      const Held value{*static_cast<const Stored*>(memory().address)};
      give([&](int) { return value; });
    });
  }

  // Missing values carry the index -1, and a bad index may share a kernel with the check that
  // reports it. Neither result is ever shown, so it is enough to stay inside the array.
  template <class Position>
  SERRATE_INLINE void gather() const {
    const abi::Operand source = memory();
    const auto highest = static_cast<U64>(larger<Index>(source.value - 1, 0));
    const auto last = static_cast<Position>(smaller<U64>(highest, ~Position{0}));
    const auto index = a<Position>();
    with_storage(instruction_.storage, [&]<class Stored, class Held>(Stored, Held) {
      const auto* from = static_cast<const Stored*>(source.address);
      give([&](int k) { return Held{from[smaller(index[k], last)]}; });
    });
  }

  SERRATE_INLINE void position() const {
    const Index first = stretch_.first + memory().value;
    machine_.write(instruction_.result, [&](int, int item) { return first + item; });
  }

  SERRATE_INLINE void store(void* address, Index first) const {
    with_storage(instruction_.storage, [&]<class Stored, class Held>(Stored, Held) {
      Stored* to = static_cast<Stored*>(address) + first;
      const auto values = a<Held>();
      machine_.each(stretch_.count,
                    [&](int k, int item) { to[item] = static_cast<Stored>(values[k]); });
    });
  }

  SERRATE_INLINE void scatter() const {
    const abi::Operand target = memory();
    const auto index = b<U64>();
    with_storage(instruction_.storage, [&]<class Stored, class Held>(Stored, Held) {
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
    if (Kokkos::atomic_fetch_min(record.positions + fault, stretch_.first + lowest) == INT64_MAX) {
      record.raised[fault] = 1;
    }
  }

  SERRATE_OUTLINE static Index count_at_most(const double* sorted, Index size, double value) {
    Index low = 0;
    for (; size > 1; size -= size / 2) low += sorted[low + size / 2] <= value ? size / 2 : 0;
    return low + Index{size == 1 && sorted[low] <= value};
  }

  SERRATE_INLINE void search() const {
    const abi::Operand sorted = memory();
    const auto values = a<double>();
    give([&](int k) {
      return count_at_most(static_cast<const double*>(sorted.address), sorted.value, values[k]);
    });
  }

  template <class Held>
  SERRATE_INLINE void select() const {
    const auto condition = a<I32>();
    const auto if_true = b<Held>();
    const auto if_false = machine_.template read<Held>(program_, instruction_.c, 2);
    give([&](int k) {
      const Held chosen = if_true[k];
      const Held otherwise = if_false[k];
      return condition[k] != 0 ? chosen : otherwise;
    });
  }

  SERRATE_INLINE void wrap() const {
    with_storage(instruction_.storage, [&]<class Stored, class Held>(Stored, Held) {
      const auto values = a<Held>();
      give([&](int k) { return Held{static_cast<Stored>(values[k])}; });
    });
  }

  SERRATE_INLINE void change_lane() const {
    with_lane(instruction_.lane, [&]<class From>(From) {
      const auto values = a<From>();
      with_lane(abi::lane_of(instruction_.storage),
                [&]<class To>(To) { give([&](int k) { return convert<To>(values[k]); }); });
    });
  }

  SERRATE_INLINE void compute() const {
    with_lane(instruction_.lane, [&]<class T>(T) {
      const auto x = a<T>();
      if (instruction_.op < Op::bit_and) {
        dispatch<T, Op::add, Op::power>(x);
      } else if constexpr (std::is_floating_point_v<T>) {
        dispatch<T, Op::divide, Op::atanh>(x);
      } else {
        dispatch<T, Op::bit_and, std::is_same_v<T, I64> ? Op::choose : Op::shift_right>(x);
      }
    });
  }

  /// Finds the instruction among those from `low` to `high` by halving.
  template <class T, Op low, Op high, class Values>
  SERRATE_INLINE void dispatch(const Values& x) const {
    if constexpr (low == high) {
      execute<T, low>(x);
    } else {
      constexpr int middle = (static_cast<int>(low) + static_cast<int>(high)) / 2;
      if (static_cast<int>(instruction_.op) <= middle) {
        dispatch<T, low, static_cast<Op>(middle)>(x);
      } else {
        dispatch<T, static_cast<Op>(middle + 1), high>(x);
      }
    }
  }

  template <class T, Op op, class Values>
  SERRATE_INLINE void execute(const Values& x) const {
    const Values y = abi::is_unary(op) ? x : b<T>();
    if constexpr (op == Op::remainder && std::is_same_v<T, float>) {
      if (try_short_remainder(x, y)) return;
    }
    give([&](int k) {
      if constexpr (abi::is_comparison(op)) {
        return compare<op>(x[k], y[k]);
      } else if constexpr (Machine::unrolled && is_long<op, T>) {
        return apply_out_of_line<op>(x[k], y[k]);
      } else {
        return apply<op>(x[k], y[k]);
      }
    });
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

  const abi::Program& program_;
  abi::Instruction instruction_;
  Machine machine_;
  Stretch stretch_;
};

}  // namespace serrate::kernels

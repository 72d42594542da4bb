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
    Interpreter self(stretch, scratch, rank);
    SERRATE_NO_UNROLL
    for (int i = 0; i < program.length; ++i) {
      const abi::Instruction instruction = program.instructions[i];
      self.m_.begin(program, instruction);
      if (instruction.op < Op::add) {
        self.move(program, instruction);
      } else {
        self.compute(instruction);
      }
      self.m_.end(instruction);
    }
  }

 private:
  using I32 = std::int32_t;
  using I64 = std::int64_t;
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  SERRATE_INLINE Interpreter(Stretch stretch, void* scratch, int rank)
      : m_(scratch, rank, stretch.count), stretch_(stretch) {}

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

  template <class Function>
  SERRATE_INLINE void set_each(const Function& function) {
    m_.each([&](int k, int) { m_.set(k, function(k)); });
  }

  template <class Function>
  SERRATE_INLINE void each_real_item(const Function& function) {
    m_.each(stretch_.count, function, [](int, int) {});
  }

  /// The instructions that touch memory or change a value's type.
  SERRATE_INLINE void move(const abi::Program& program, const abi::Instruction& instruction) {
    const DType storage = instruction.storage;
    const bool wide_a = (instruction.widths & abi::Instruction::wide_a) != 0;
    const bool wide_b = (instruction.widths & abi::Instruction::wide_b) != 0;
    const abi::Operand memory = program.operands[instruction.c % abi::Program::max_operands];
    switch (instruction.op) {
      case Op::load: return load(memory, storage);
      case Op::splat: return splat(memory, storage);
      case Op::gather: return wide_a ? gather<U64>(memory, storage) : gather<U32>(memory, storage);
      case Op::position: return position(stretch_.first + memory.value);
      case Op::store: return store(memory.address, stretch_.first, storage);
      case Op::stage: return store(stretch_.staging, 0, storage);
      case Op::scatter: return scatter(memory, storage);
      case Op::check: return check(program.faults, memory.value);
      case Op::search: return search(memory);
      case Op::select: return wide_b ? select<I64>(instruction.c) : select<I32>(instruction.c);
      case Op::wrap: return wrap(storage);
      default: return change_lane(instruction.lane, abi::lane_of(storage));
    }
  }

  SERRATE_INLINE void load(abi::Operand memory, DType storage) {
    const Index left = larger<Index>(memory.value - stretch_.first, 0);
    const auto limit = static_cast<int>(smaller<Index>(left, stretch_.count));
    with_storage(storage, [&]<class Stored, class Held>(Stored, Held) {
      const Stored* from = static_cast<const Stored*>(memory.address) + stretch_.first;
      m_.each(
          limit, [&](int k, int item) { m_.set(k, Held{from[item]}); },
          [&](int k, int) { m_.set(k, Held{}); });
    });
  }

  SERRATE_INLINE void splat(abi::Operand memory, DType storage) {
    with_storage(storage, [&]<class Stored, class Held>(Stored, Held) {
      const Held value{*static_cast<const Stored*>(memory.address)};
      set_each([&](int) { return value; });
    });
  }

  // Missing values carry the index -1, and a bad index may share a kernel with the check that
  // reports it. Neither result is ever shown, so it is enough to stay inside the array.
  template <class Position>
  SERRATE_INLINE void gather(abi::Operand memory, DType storage) {
    const auto highest = static_cast<U64>(larger<Index>(memory.value - 1, 0));
    const auto last = static_cast<Position>(smaller<U64>(highest, ~Position{0}));
    with_storage(storage, [&]<class Stored, class Held>(Stored, Held) {
      const auto* from = static_cast<const Stored*>(memory.address);
      set_each([&](int k) { return Held{from[smaller(m_.template a<Position>(k), last)]}; });
    });
  }

  SERRATE_INLINE void position(Index first) {
    m_.each([&](int k, int item) { m_.set(k, first + item); });
  }

  SERRATE_INLINE void store(void* address, Index first, DType storage) {
    with_storage(storage, [&]<class Stored, class Held>(Stored, Held) {
      Stored* to = static_cast<Stored*>(address) + first;
      each_real_item(
          [&](int k, int item) { to[item] = static_cast<Stored>(m_.template a<Held>(k)); });
    });
  }

  SERRATE_INLINE void scatter(abi::Operand memory, DType storage) {
    with_storage(storage, [&]<class Stored, class Held>(Stored, Held) {
      auto* to = static_cast<Stored*>(memory.address);
      each_real_item([&](int k, int) {
        const U64 at = m_.template b<U64>(k);
        if (at < U64(memory.value)) to[at] = static_cast<Stored>(m_.template a<Held>(k));
      });
    });
  }

  SERRATE_INLINE void check(abi::FaultRecord faults, Index fault) {
    int lowest = Machine::width;
    each_real_item([&](int k, int item) {
      lowest = smaller(lowest, m_.template a<I32>(k) != 0 ? item : Machine::width);
    });
    if (lowest == Machine::width) return;
    const Index position = stretch_.first + lowest;
    // Only the first to report writes to host memory, which is slow.
    if (Kokkos::atomic_fetch_min(faults.positions + fault, position) == INT64_MAX) {
      faults.raised[fault] = 1;
    }
  }

  SERRATE_OUTLINE static Index count_at_most(const double* sorted, Index size, double value) {
    Index low = 0;
    for (; size > 1; size -= size / 2) low += sorted[low + size / 2] <= value ? size / 2 : 0;
    return low + Index{size == 1 && sorted[low] <= value};
  }

  SERRATE_INLINE void search(abi::Operand memory) {
    const auto* sorted = static_cast<const double*>(memory.address);
    set_each([&](int k) { return count_at_most(sorted, memory.value, m_.template a<double>(k)); });
  }

  template <class Held>
  SERRATE_INLINE void select(abi::Place c) {
    m_.begin_c(c);
    set_each([&](int k) {
      const Held chosen = m_.template b<Held>(k);
      const Held otherwise = m_.template c<Held>(k);
      return m_.template a<I32>(k) != 0 ? chosen : otherwise;
    });
  }

  SERRATE_INLINE void wrap(DType storage) {
    with_storage(storage, [&]<class Stored, class Held>(Stored, Held) {
      set_each([&](int k) { return Held{static_cast<Stored>(m_.template a<Held>(k))}; });
    });
  }

  SERRATE_INLINE void change_lane(abi::Lane from, abi::Lane to) {
    with_lane(from, [&]<class From>(From) {
      with_lane(to, [&]<class To>(To) {
        set_each([&](int k) { return convert<To>(m_.template a<From>(k)); });
      });
    });
  }

  SERRATE_INLINE void compute(const abi::Instruction& instruction) {
    with_lane(instruction.lane, [&]<class T>(T) {
      if (instruction.op < Op::bit_and) {
        dispatch<T, Op::add, Op::power>(instruction.op);
      } else if constexpr (std::is_floating_point_v<T>) {
        dispatch<T, Op::divide, Op::atanh>(instruction.op);
      } else {
        dispatch<T, Op::bit_and, std::is_same_v<T, I64> ? Op::choose : Op::shift_right>(
            instruction.op);
      }
    });
  }

  /// Finds `op` among the instructions from `low` to `high` by halving.
  template <class T, Op low, Op high>
  SERRATE_INLINE void dispatch(Op op) {
    if constexpr (low == high) {
      execute<T, low>();
    } else {
      constexpr int middle = (static_cast<int>(low) + static_cast<int>(high)) / 2;
      if (static_cast<int>(op) <= middle) {
        dispatch<T, low, static_cast<Op>(middle)>(op);
      } else {
        dispatch<T, static_cast<Op>(middle + 1), high>(op);
      }
    }
  }

  template <class T, Op op>
  SERRATE_INLINE void execute() {
    if constexpr (op == Op::remainder && std::is_same_v<T, float>) {
      if (try_short_remainder()) return;
    }
    set_each([&](int k) {
      const T a = m_.template a<T>(k);
      const T b = m_.template b<T>(k);
      if constexpr (abi::is_comparison(op)) {
        return compare<op>(a, b);
      } else if constexpr (Machine::unrolled && is_long<op, T>) {
        return apply_out_of_line<op>(a, b);
      } else {
        return apply<op>(a, b);
      }
    });
  }

  /// `fmod` is a scalar loop, and wrapping angles is common enough to deserve better.
  SERRATE_INLINE bool try_short_remainder() {
    int exceptions = 0;
    each_real_item([&](int k, int) {
      exceptions += int{!has_short_quotient(m_.template a<float>(k), m_.template b<float>(k))};
    });
    if (exceptions != 0) return false;
    set_each([&](int k) {
      const float b = m_.template b<float>(k);
      return floored(short_remainder(m_.template a<float>(k), b), b);
    });
    return true;
  }

  Machine m_;
  Stretch stretch_;
};

}  // namespace serrate::kernels

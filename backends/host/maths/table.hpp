// The transcendental functions of each instruction set, as loops over a tile.
#pragma once

#include <array>
#include <type_traits>

#include "serrate/abi/opcodes.hpp"

namespace serrate::backend {

/// Whether a CPU takes `op` on reals from a `MathsTable`. The other instructions on reals have one
/// right result, whoever computes it.
constexpr bool is_approximated(abi::Op op) {
  const abi::OpTraits traits = abi::traits_of(op);
  return op == abi::Op::power || (traits.lanes == abi::OpTraits::reals && traits.cost > 1);
}

struct MathsTable {
  /// Writes `count` results, a multiple of 16. A unary function ignores `b`.
  template <class T>
  using Loop = void(const T* a, const T* b, T* to, int count);

  std::array<Loop<float>*, abi::op_count> of_floats{};
  std::array<Loop<double>*, abi::op_count> of_doubles{};
};

extern const MathsTable baseline_maths;
extern const MathsTable avx2_maths;
extern const MathsTable avx512_maths;

/// A table as the `Maths` of a `kernels::ArrayMachine`.
template <const MathsTable& table>
struct MathsOf {
  template <abi::Op op, class T>
  static constexpr bool has = std::is_floating_point_v<T> && is_approximated(op);

  static void apply(abi::Op op, const float* a, const float* b, float* to, int count) {
    table.of_floats[static_cast<std::size_t>(op)](a, b, to, count);
  }
  static void apply(abi::Op op, const double* a, const double* b, double* to, int count) {
    table.of_doubles[static_cast<std::size_t>(op)](a, b, to, count);
  }
};

}  // namespace serrate::backend

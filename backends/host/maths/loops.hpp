// Makes the `MathsTable` of an instruction set.
//
// A file that includes this is compiled for its set as a whole, since SLEEF's header asks for that.
// It must therefore call no inline function that another file has too: the linker could give its
// copy to a CPU without the set. A `Set` in an unnamed namespace keeps these templates private.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include "backends/host/maths/functions.hpp"
#include "backends/host/maths/table.hpp"

namespace serrate::backend {

/// Writes `function` of each vector of the `count` items of `from`.
template <class Vector, class T>
void map_vectors(int count, T* to, const auto& function, const auto*... from) {
  for (int k = 0; k < count; k += sizeof(Vector) / sizeof(T)) {
    const auto load = [k](const T* items) {
      Vector vector;
      std::memcpy(&vector, items + k, sizeof vector);
      return vector;
    };
    const Vector result = function(load(from)...);
    std::memcpy(to + k, &result, sizeof result);
  }
}

template <class Set, abi::Op op, class T>
[[gnu::flatten]] void maths_loop(const T* a, const T* b, T* to, int count) {
  using Functions = VectorFunctions<Set, T>;
  map_vectors<typename Functions::Vector>(
      count, to, [](auto x, auto y) { return Functions::template apply<op>(x, y); }, a, b);
}

/// Powers of floats, through doubles, which have the spare bits that the logarithm needs. Each step
/// takes many vectors before the next starts, since a CPU overlaps only short chains of work.
template <class Set>
[[gnu::flatten]] void float_power_loop(const float* a, const float* b, float* to, int count) {
  using Functions = VectorFunctions<Set, float>;
  constexpr int most = 128;
  alignas(64) double wide[most];
  alignas(64) float sizes[most];
  for (; count > 0; count -= most, a += most, b += most, to += most) {
    const int items = count < most ? count : most;
    for (int k = 0; k < items; ++k) wide[k] = __builtin_fabs(a[k]);
    map_vectors<typename Set::Doubles>(items, wide, [](auto x) { return Set::log2(x); }, wide);
    for (int k = 0; k < items; ++k) wide[k] *= b[k];
    map_vectors<typename Set::Doubles>(items, wide, [](auto x) { return Set::exp2(x); }, wide);
    for (int k = 0; k < items; ++k) sizes[k] = static_cast<float>(wide[k]);
    map_vectors<typename Set::Floats>(
        items, to, [](auto... vectors) { return Functions::signed_power(vectors...); }, a, b,
        sizes);
  }
}

template <class Set, abi::Op op, class T>
consteval MathsTable::Loop<T>* maths_loop_or_null() {
  if constexpr (op == abi::Op::power && std::is_same_v<T, float>) {
    return &float_power_loop<Set>;
  } else if constexpr (is_approximated(op)) {
    return &maths_loop<Set, op, T>;
  } else {
    return nullptr;
  }
}

template <class Set, std::size_t... ops>
consteval MathsTable maths_table(std::index_sequence<ops...> /*ops*/) {
  return {{maths_loop_or_null<Set, static_cast<abi::Op>(ops), float>()...},
          {maths_loop_or_null<Set, static_cast<abi::Op>(ops), double>()...}};
}

template <class Set>
consteval MathsTable maths_table() {
  return maths_table<Set>(std::make_index_sequence<abi::op_count>());
}

}  // namespace serrate::backend

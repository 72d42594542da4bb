// The interpreter, compiled once for each x86-64 instruction set and chosen at run time.
#pragma once

#include <string_view>

#include "kernels/interpreter.hpp"

namespace serrate::backend {

struct HostVectors {
  /// Some twenty live values of a tile this size fit a first-level cache.
  using Machine = kernels::ArrayMachine<512>;
  using Interpret = void(const abi::ProgramView& program, kernels::Stretch stretch, void* slots);

  /// Picks the widest set that the CPU has, or the narrower one that `SERRATE_CPU_ISA` names, and
  /// returns its name.
  static std::string_view choose();

  static Interpret* interpret;

  static Interpret baseline;
  static Interpret avx2;
  static Interpret avx512;
};

}  // namespace serrate::backend

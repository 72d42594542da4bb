// The interpreter, compiled once for each instruction set and chosen at run time.
#pragma once

#include <cstdint>
#include <string_view>

#include "backends/host/maths/table.hpp"
#include "kernels/interpreter.hpp"
#include "serrate/abi/launch.hpp"

namespace serrate::backend {

struct HostVectors {
  /// Some twenty live values of a tile this size fit a first-level cache.
  template <const MathsTable& maths, class Lookups = void>
  using MachineWith = kernels::ArrayMachine<512, MathsOf<maths>, Lookups>;
  using Machine = MachineWith<baseline_maths>;
  using Interpret = void(const abi::ProgramView& program, kernels::Stretch stretch, void* slots);

  /// Picks the widest set that the CPU has, or the narrower one that `SERRATE_CPU_ISA` names, and
  /// returns its name.
  static std::string_view choose();

  static Interpret* interpret;

  /// Writes the folds of the `count` lists of a tile that `bounds` encloses, at least 16, apart
  /// from those that are too long to be folded in order. It puts their numbers in `long_lists`,
  /// which has room for 16 more than `count`, and gives how many they are. It may read up to
  /// `longest_in_order` items from the start of any list.
  using FoldLists = int(abi::Fold fold, const float* values, const std::uint16_t* bounds, int count,
                        void* results, std::uint16_t* long_lists);
  /// Null unless the instruction set has a faster way than the kernels' own.
  static FoldLists* fold_lists;
  static FoldLists avx512_folds;

  /// SSE2 on x86-64, and NEON on aarch64.
  static Interpret baseline;
  static Interpret avx2;
  static Interpret avx512;
};

}  // namespace serrate::backend

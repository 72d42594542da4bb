// Which programs may move four neighbouring items at once.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>

#include "kernels/portability.hpp"
#include "serrate/abi/program.hpp"

namespace serrate::kernels {

/// Whether a program only takes aligned arrays of four-byte items to others, or to booleans. It
/// cannot tell which thread has which item, so each cell of scratch may hold neighbours.
template <class Team>
bool streams(const abi::Program& program, Index items) {
  if (!Team::Machine::can_stream || items < Team::Machine::width) return false;
  std::bitset<abi::Instruction::constant> in_flight;
  const auto allows = [&](abi::Instruction instruction) {
    using enum abi::Op;
    const abi::Op op = instruction.op();
    // Loads in a row land in any order, and one that nothing reads leaves its slot to the next.
    if (op == load && in_flight[instruction.result()]) return false;
    op == load ? in_flight.set(instruction.result()) : in_flight.reset();
    if (abi::traits_of(op).form != abi::OpTraits::Form::special) return true;
    const DType storage = instruction.storage();
    if (op == stage) return storage == DType::boolean;
    if (op != load && op != store)
      return op == fill || op == splat || op == select || op == wrap || op == convert;
    const abi::Operand array = program.operands[instruction.operand()];
    if (bit_cast<std::uintptr_t>(array.address) % 16 != 0) return false;
    const bool has_words = storage == DType::float32 || storage == DType::int32;
    return op == load ? has_words && array.value >= items : has_words || storage == DType::boolean;
  };
  return std::all_of(program.instructions, program.instructions + program.length, allows);
}

}  // namespace serrate::kernels

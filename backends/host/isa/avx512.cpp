#include "backends/host/isa/avx512_lookups.hpp"
#include "backends/host/vectors.hpp"

namespace serrate::backend {

[[gnu::flatten, SERRATE_AVX512]] void HostVectors::avx512(const abi::ProgramView& program,
                                                          kernels::Stretch stretch, void* slots) {
  kernels::Interpreter<MachineWith<avx512_maths, Avx512Lookups>>::run(program, stretch, slots, 0);
}

}  // namespace serrate::backend

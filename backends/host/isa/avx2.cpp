#include "backends/host/vectors.hpp"

namespace serrate::backend {

[[gnu::flatten, gnu::target("avx2,fma,bmi2,popcnt")]] void HostVectors::avx2(
    const abi::ProgramView& program, kernels::Stretch stretch, void* slots) {
  kernels::Interpreter<MachineWith<avx2_maths>>::run(program, stretch, slots, 0);
}

}  // namespace serrate::backend

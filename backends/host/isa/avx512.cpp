#include "backends/host/vector_maths.hpp"
#include "backends/host/vectors.hpp"

namespace serrate::backend {

[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi2,popcnt")]] void
HostVectors::avx512(const abi::Program& program, kernels::Stretch stretch, void* slots) {
  kernels::Interpreter<Machine>::run(program, stretch, slots, 0);
}

}  // namespace serrate::backend

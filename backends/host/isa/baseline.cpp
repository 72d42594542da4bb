#include "backends/host/vectors.hpp"

namespace serrate::backend {

[[gnu::flatten]] void HostVectors::baseline(const abi::ProgramView& program,
                                            kernels::Stretch stretch, void* slots) {
  kernels::Interpreter<Machine>::run(program, stretch, slots, 0);
}

}  // namespace serrate::backend

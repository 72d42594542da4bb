#include "backends/common/binding.hpp"

#include <variant>

namespace serrate::backend {

std::size_t workspace_bytes(const abi::Launch& launch) {
  return std::visit([]<class Job>(const Job& job) { return Bound<Job>::workspace(job); }, launch);
}

void run(const Executor& executor, const char* name, const abi::Launch& launch, void* workspace) {
  std::visit([&]<class Job>(const Job& job) { Bound<Job>::run(executor, name, job, workspace); },
             launch);
}

}  // namespace serrate::backend

#include "backends/host/vectors.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace serrate::backend {

HostVectors::Interpret* HostVectors::interpret = &HostVectors::baseline;
HostVectors::FoldLists* HostVectors::fold_lists = nullptr;

std::string_view HostVectors::choose() {
  const char* setting = std::getenv("SERRATE_CPU_ISA");  // NOLINT(concurrency-mt-unsafe)
  const std::string limit = setting != nullptr && *setting != '\0' ? setting : "avx512";
  if (limit != "baseline" && limit != "avx2" && limit != "avx512") {
    throw std::runtime_error("SERRATE_CPU_ISA is '" + limit +
                             "'; set it to baseline, avx2 or avx512");
  }
#ifdef __x86_64__
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                          __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  if (has_avx512 && limit == "avx512") {
    interpret = &avx512;
    fold_lists = &avx512_folds;
    return "avx512";
  }
  if (has_avx2 && limit != "baseline") {
    interpret = &avx2;
    return "avx2";
  }
#endif
  return "baseline";
}

}  // namespace serrate::backend

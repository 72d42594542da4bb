#include <catch2/matchers/catch_matchers_string.hpp>

#include "../../backends/cuda/code.hpp"
#include "support.hpp"

namespace serrate::testing {

TEST_CASE("machine code serves the GPUs of its generation that are no older", "[devices]") {
  const nvidia::CudaCode code{.kernels = {86, 90, 120}, .kokkos = {86, 90, 120}, .toolkit = 13000};
  for (const int gpu : {86, 89, 90, 120, 121}) CHECK(code.problem(gpu, 13000).empty());
  for (const int gpu : {75, 80, 100, 110, 130}) CHECK_FALSE(code.problem(gpu, 13000).empty());
  CHECK(code.problem(100, 13000) ==
        "the module was built for sm_86, sm_90, sm_120 and this GPU is sm_100; "
        "rebuild with SERRATE_CUDA_ARCHITECTURES=86,90,120,100");
}

TEST_CASE("a Kokkos for an older generation needs a driver that knows its PTX", "[devices]") {
  const nvidia::CudaCode code{.kernels = {80, 90}, .kokkos = {80}, .toolkit = 12080};
  CHECK(code.problem(80, 12020).empty());
  CHECK(code.problem(90, 12080).empty());
  CHECK_THAT(code.problem(90, 12020), Catch::Matchers::ContainsSubstring("a driver for CUDA 12.8"));
}

}  // namespace serrate::testing

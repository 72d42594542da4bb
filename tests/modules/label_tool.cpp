// A Kokkos tool that prints the name of each region and kernel.
#include <cstdint>
#include <iostream>

extern "C" void kokkosp_push_profile_region(const char* name) {
  std::cout << "region " << name << '\n';
}

extern "C" void kokkosp_begin_parallel_for(const char* name, std::uint32_t /*device*/,
                                           std::uint64_t* /*kernel*/) {
  std::cout << "kernel " << name << '\n';
}

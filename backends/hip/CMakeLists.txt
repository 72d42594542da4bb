cmake_minimum_required(VERSION 3.25)
project(serrate_hip LANGUAGES CXX)
include(../../cmake/BackendModule.cmake)

serrate_add_gpu_module(hip)
if(SERRATE_HIP_ON_NVIDIA)
  include(nvidia/Platform.cmake)
  return()
endif()

if(NOT Kokkos_ENABLE_HIP)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} was not built for HIP")
endif()
if(SERRATE_HIP_ARCHITECTURES)
  string(REPLACE "," ";" architectures "${SERRATE_HIP_ARCHITECTURES}")
else()
  get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  string(REGEX MATCHALL "gfx[0-9a-f]+" architectures "${kokkos_options}")
endif()
if(NOT architectures)
  message(FATAL_ERROR "Set SERRATE_HIP_ARCHITECTURES to that of the Kokkos in ${Kokkos_DIR}")
endif()
list(JOIN architectures "," names)
list(TRANSFORM architectures PREPEND --offload-arch=)

find_path(HIP_INCLUDE_DIR hip/hip_runtime_api.h REQUIRED)
find_library(HIP_LIBRARY amdhip64 REQUIRED)

target_sources(serrate_hip PRIVATE platform.cpp)
target_compile_definitions(serrate_hip PRIVATE __HIP_PLATFORM_AMD__
                           SERRATE_HIP_ARCHITECTURES="${names}")
target_include_directories(serrate_hip SYSTEM PRIVATE "${HIP_INCLUDE_DIR}")
if(SERRATE_MANYLINUX)
  include(OptionalRuntime.cmake)
else()
  target_link_libraries(serrate_hip PRIVATE "${HIP_LIBRARY}")
endif()

# The ROCm of ./dev only stands in for a node's own, which matches its driver and so comes first.
# A wheel names no folder of the machine that built it.
if(SERRATE_FOR_WHEEL AND EXISTS "${rocm}/llvm/conda-meta")
  set_target_properties(serrate_hip PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH /opt/rocm/lib)
elseif(EXISTS "${rocm}/llvm/conda-meta")
  set_target_properties(serrate_hip PROPERTIES BUILD_RPATH /opt/rocm/lib)
endif()

# Unless Kokkos' driver is inlined into the kernel, every thread copies the functor, with its whole
# program, to scratch memory. The interpreter is too large for the inliner's usual limits.
set(inlining -fgpu-inline-threshold=100000 -mllvm -amdgpu-inline-max-bb=0)
# Clang would load the constants of every maths function before the interpreter's loop, and keep
# them in about 200 vector registers, which leaves one wavefront to a SIMD.
set(registers -mllvm -disable-machine-licm)
set_source_files_properties(${SERRATE_DEVICE_SOURCES} PROPERTIES COMPILE_OPTIONS
                            "-xhip;-fno-gpu-rdc;${architectures};${inlining};${registers}")

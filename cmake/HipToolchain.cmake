# The toolchain file for the HIP module, and for a Kokkos that is built for it.

include("${CMAKE_CURRENT_LIST_DIR}/HipCompiler.cmake")
if(NOT hip_compiler)
  message(FATAL_ERROR "${hip_problem}")
endif()
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SERRATE_ROCM_PATH SERRATE_HIP_HOST_COMPILER)
set(CMAKE_CXX_COMPILER "${hip_compiler}")
list(JOIN hip_flags "\" \"" hip_flags)
set(CMAKE_CXX_FLAGS_INIT "\"${hip_flags}\" -Wno-unused-command-line-argument")
list(APPEND CMAKE_PREFIX_PATH "${rocm}")

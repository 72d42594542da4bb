# The toolchain file for the HIP module, and for a Kokkos that is built for it.

include("${CMAKE_CURRENT_LIST_DIR}/HipCompiler.cmake")
if(NOT hip_compiler)
  message(FATAL_ERROR "${hip_problem}")
endif()
set(CMAKE_CXX_COMPILER "${hip_compiler}")
list(JOIN hip_flags " " CMAKE_CXX_FLAGS_INIT)
string(APPEND CMAKE_CXX_FLAGS_INIT " -Wno-unused-command-line-argument")
list(APPEND CMAKE_PREFIX_PATH "${rocm}")

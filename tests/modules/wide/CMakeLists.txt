# Two backends for the tests, cuda/libserrate_cuda.so and hip/libserrate_hip.so. They run the kernels
# with those GPUs' teams and tiles, on the CPU's Kokkos.
cmake_minimum_required(VERSION 3.25)
project(serrate_wide LANGUAGES CXX)
include(../../../cmake/BackendModule.cmake)

add_library(fibers OBJECT fibers.cpp)
set_target_properties(fibers PROPERTIES POSITION_INDEPENDENT_CODE ON)
# A fortified longjmp refuses to change stacks.
target_compile_options(fibers PRIVATE -U_FORTIFY_SOURCE)

# In one file and with no forced inlining, the kernels share one copy of the interpreter and of their
# helpers, and so compile in a fraction of the time.
set_source_files_properties(${SERRATE_BIND_SOURCES} "${SERRATE_ROOT}/backends/common/binding.cpp"
                            PROPERTIES UNITY_GROUP kernels)

# NVIDIA's shapes have a sanitizer of their own, on a real GPU.
set(shapes hip)
if(NOT SERRATE_SANITIZE)
  list(APPEND shapes cuda)
endif()

foreach(name IN LISTS shapes)
  serrate_add_module(${name} ${SERRATE_BIND_SOURCES} module.cpp)
  target_link_libraries(serrate_${name} PRIVATE fibers Kokkos::kokkos)
  target_compile_options(serrate_${name} PRIVATE -O1)
  target_compile_definitions(serrate_${name} PRIVATE SERRATE_INLINE=inline
                             $<$<STREQUAL:${name},cuda>:SERRATE_WIDE_CUDA>)
  set_target_properties(serrate_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name}")
endforeach()

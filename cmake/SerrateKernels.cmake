# Builds code that includes <serrate/kernel.hpp> or <serrate/kokkos.hpp>, with the Kokkos that CMake
# finds.
#
#   find_package(serrate REQUIRED)
#   include("${serrate_DIR}/SerrateKernels.cmake")
#   add_executable(analysis main.cpp kernels.cpp)
#   serrate_target_kernels(analysis kernels.cpp)
#
# Only the files that are named go through the device compiler. For HIP, the C++ compiler must be a
# Clang that knows it.

include_guard(DIRECTORY)

# Without the component, a Kokkos built for CUDA would send every file through nvcc.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED COMPONENTS separable_compilation)
endif()
if(Kokkos_ENABLE_CUDA)
  get_target_property(serrate_kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND serrate_kokkos_options MATCHES "sm_[0-9]+")
    string(REGEX MATCHALL "sm_[0-9]+" CMAKE_CUDA_ARCHITECTURES "${serrate_kokkos_options}")
    list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "sm_(.*)" "\\1-real")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
endif()

# serrate_target_kernels(<target> <source>...)
function(serrate_target_kernels target)
  target_link_libraries(${target} PRIVATE serrate::serrate)
  if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
    target_link_libraries(${target} PRIVATE Kokkos::kokkos)
    return()
  endif()

  # Kokkos' headers and libraries, but not its flags, which would make every file device code.
  target_include_directories(${target} SYSTEM PRIVATE
                             $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE $<TARGET_FILE:Kokkos::kokkoscontainers>
                        $<TARGET_FILE:Kokkos::kokkoscore> ${CMAKE_DL_LIBS})
  if(Kokkos_ENABLE_OPENMP)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
  endif()

  if(Kokkos_ENABLE_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    set_target_properties(${target} PROPERTIES CUDA_STANDARD 20)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
    # Kokkos 4 calls the driver itself; with 3.4 the linker drops it.
    get_filename_component(stubs "${CUDA_cuda_driver_LIBRARY}" DIRECTORY)
    target_link_libraries(${target} PRIVATE "-L${stubs}" -Wl,--as-needed -lcuda)
  else()
    get_target_property(options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
    string(REGEX MATCHALL "gfx[0-9a-f]+" architectures "${options},${SERRATE_HIP_ARCHITECTURES}")
    list(REMOVE_DUPLICATES architectures)
    list(TRANSFORM architectures PREPEND --offload-arch=)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "-xhip;-fno-gpu-rdc;${architectures}")
    find_library(SERRATE_HIP_LIBRARY amdhip64 REQUIRED)
    target_link_libraries(${target} PRIVATE "${SERRATE_HIP_LIBRARY}")
  endif()
endfunction()

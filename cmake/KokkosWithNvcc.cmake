# Compiles the files that include Kokkos with nvcc itself, and the others with the C++ compiler.
# Kokkos' own route, nvcc_wrapper, would take every file, and in 3.4 does not know C++20.

if(NOT Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} was not built for CUDA")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/CudaArchitectures.cmake")
get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
serrate_cuda_architectures("${SERRATE_CUDA_ARCHITECTURES}" ${Kokkos_VERSION}
                           "${kokkos_options}" "${Kokkos_CUDA_ARCHITECTURES}")

# Machine code only: the driver would pause to compile PTX.
list(TRANSFORM module_architectures APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

# Unless Kokkos' driver is inlined into the kernel, every thread copies the functor, with its whole
# program, to local memory. The options that lift the inliner's limit are not documented, and the
# first allows only 40,000, which the interpreter exceeds.
include(CheckCompilerFlag)
check_compiler_flag(CUDA -Xcicc=-aggressive-inline SERRATE_NVCC_INLINES)
if(SERRATE_NVCC_INLINES)
  string(APPEND CMAKE_CUDA_FLAGS " -Xcicc=-aggressive-inline")
endif()
check_compiler_flag(CUDA -Xcicc=--Xopt,-inline-budget=400000 SERRATE_NVCC_HAS_BUDGET)
if(SERRATE_NVCC_HAS_BUDGET)
  string(APPEND CMAKE_CUDA_FLAGS " -Xcicc=--Xopt,-inline-budget=400000")
endif()

# The interpreter's dispatch should be one jump, which nvcc does not emit by default.
check_compiler_flag(CUDA --jump-table-density=20 SERRATE_NVCC_JUMPS)
if(SERRATE_NVCC_JUMPS)
  string(APPEND CMAKE_CUDA_FLAGS " --jump-table-density=20")
endif()

function(serrate_compile_with_nvcc target)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static
                        CUDA_VISIBILITY_PRESET hidden
                        CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
  list(JOIN module_architectures "," module)
  list(JOIN kokkos_architectures "," kokkos)
  target_compile_definitions(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:SERRATE_CUDA_ARCHITECTURES=${module}>"
    "$<$<COMPILE_LANGUAGE:CXX>:SERRATE_KOKKOS_ARCHITECTURES=${kokkos}>")
  if(Kokkos_VERSION VERSION_LESS 4)
    target_sources(${target} PRIVATE "${SERRATE_ROOT}/backends/cuda/cache_preference.cpp")
    target_link_options(${target} PRIVATE LINKER:--wrap=cudaDeviceSetCacheConfig)
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  # Kokkos 4 calls the driver itself. With 3.4 the linker drops it, and the module loads anywhere.
  # Named by flags, since CMake would put the folder of a stub library on the module's run path.
  get_filename_component(stubs "${CUDA_cuda_driver_LIBRARY}" DIRECTORY)
  target_link_libraries(${target} PRIVATE "-L${stubs}" -lcuda)
  if(Kokkos_ENABLE_OPENMP)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
  endif()
endfunction()

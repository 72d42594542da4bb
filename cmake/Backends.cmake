# Builds each backend that has a Kokkos as a project of its own, into lib/serrate.

include(ExternalProject)

set(SERRATE_KOKKOS_HOST "" CACHE PATH "A Kokkos for the CPU; by default, the one that CMake finds")
set(SERRATE_KOKKOS_CUDA "" CACHE PATH "A Kokkos built for CUDA; without one, no CUDA module")
set(SERRATE_CUDA_ARCHITECTURES "" CACHE STRING
    "Compute capabilities, such as 80,90,120; by default, those of that Kokkos")
set(SERRATE_CUDA_ARCHITECTURE "" CACHE STRING "Another name for SERRATE_CUDA_ARCHITECTURES")
set(SERRATE_KOKKOS_HIP "" CACHE PATH "A Kokkos built for HIP; without one, no HIP module")
set(SERRATE_HIP_ARCHITECTURES "" CACHE STRING
    "Architectures of that Kokkos, such as gfx90a,gfx942; by default, read from it")
set(SERRATE_CUDA_HOST_COMPILER "$ENV{CUDAHOSTCXX}" CACHE STRING
    "The compiler behind nvcc; by default, the C++ compiler")
if(NOT SERRATE_CUDA_HOST_COMPILER)
  set(SERRATE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
set(SERRATE_SLEEF "" CACHE PATH "The prefix of SLEEF 3; by default, the one that CMake finds")
set(SERRATE_ROCM_PATH "$ENV{ROCM_PATH}" CACHE PATH "ROCm; by default, /opt/rocm or else Debian's")
set(SERRATE_HIP_HOST_COMPILER "$ENV{HIPHOSTCXX}" CACHE STRING
    "The compiler whose standard library HIP code uses; by default, the C++ compiler")
if(NOT SERRATE_HIP_HOST_COMPILER)
  set(SERRATE_HIP_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
option(SERRATE_HIP_ON_NVIDIA "For tests: build the HIP module over SERRATE_KOKKOS_CUDA" OFF)

foreach(setting IN ITEMS CUDA_ARCHITECTURE CUDA_ARCHITECTURES HIP_ARCHITECTURES)
  string(REGEX REPLACE "[; ,]+" "," SERRATE_${setting} "${SERRATE_${setting}}")
endforeach()
if(NOT SERRATE_CUDA_ARCHITECTURES)
  set(SERRATE_CUDA_ARCHITECTURES "${SERRATE_CUDA_ARCHITECTURE}")
elseif(SERRATE_CUDA_ARCHITECTURE AND NOT SERRATE_CUDA_ARCHITECTURE STREQUAL SERRATE_CUDA_ARCHITECTURES)
  message(FATAL_ERROR "SERRATE_CUDA_ARCHITECTURES is ${SERRATE_CUDA_ARCHITECTURES} and "
                      "SERRATE_CUDA_ARCHITECTURE is ${SERRATE_CUDA_ARCHITECTURE}; set one")
endif()
if(NOT SERRATE_CUDA_ARCHITECTURES MATCHES "^([0-9][0-9]+(,[0-9][0-9]+)*)?$")
  message(FATAL_ERROR "SERRATE_CUDA_ARCHITECTURES is '${SERRATE_CUDA_ARCHITECTURES}'; "
                      "it takes a list such as 80,90,120")
endif()

# For the project's other device code: a value for CMAKE_CUDA_ARCHITECTURES, and HIP's arguments.
string(REGEX MATCHALL "[0-9]+" SERRATE_CUDA_TARGETS "${SERRATE_CUDA_ARCHITECTURES}")
list(TRANSFORM SERRATE_CUDA_TARGETS APPEND -real)
set(SERRATE_HIP_ARGUMENTS -DCMAKE_TOOLCHAIN_FILE=${CMAKE_CURRENT_LIST_DIR}/HipToolchain.cmake
                          -DSERRATE_HIP_ARCHITECTURES=${SERRATE_HIP_ARCHITECTURES}
                          -DSERRATE_HIP_HOST_COMPILER=${SERRATE_HIP_HOST_COMPILER})
if(SERRATE_ROCM_PATH)
  list(APPEND SERRATE_HIP_ARGUMENTS -DSERRATE_ROCM_PATH=${SERRATE_ROCM_PATH})
endif()

set(SERRATE_MODULE_DIR "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/serrate")
add_custom_target(serrate_modules)
add_custom_target(serrate_configure_modules)

# Builds modules over `kokkos` from the project in `folder`, into `destination`. The remaining
# arguments are further CMake arguments for that project.
function(serrate_add_module_project target folder destination kokkos)
  string(REPLACE ";" "|" prefixes "${CMAKE_PREFIX_PATH}")
  ExternalProject_Add(${target}
    SOURCE_DIR "${PROJECT_SOURCE_DIR}/${folder}"
    BINARY_DIR "${PROJECT_BINARY_DIR}/${folder}"
    PREFIX "${PROJECT_BINARY_DIR}/backends/stamps"
    LIST_SEPARATOR "|"
    CMAKE_ARGS --fresh  # A cache would hold on to the Kokkos and the compiler found before.
               -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
               -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
               -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
               -DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${destination}
               -DCMAKE_PREFIX_PATH=${prefixes}
               -DKokkos_ROOT=${kokkos}
               -DSERRATE_FOR_WHEEL=${SERRATE_FOR_WHEEL}
               -DSERRATE_MANYLINUX=${SERRATE_MANYLINUX}
               -DSERRATE_UNITY_BUILD=${SERRATE_UNITY_BUILD}
               ${ARGN}
    BUILD_ALWAYS ON
    STEP_TARGETS configure
    INSTALL_COMMAND "")
  add_dependencies(serrate_configure_modules ${target}-configure)
endfunction()

function(serrate_add_backend name kokkos)
  serrate_add_module_project(serrate_${name}_module backends/${name} "${SERRATE_MODULE_DIR}"
                             "${kokkos}" ${ARGN})
  add_dependencies(serrate_modules serrate_${name}_module)
  install(PROGRAMS "${SERRATE_MODULE_DIR}/libserrate_${name}.so"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/serrate")
endfunction()

if(NOT SERRATE_KOKKOS_HOST)
  set(SERRATE_KOKKOS_HOST "${Kokkos_ROOT}")
endif()
serrate_add_backend(host "${SERRATE_KOKKOS_HOST}" -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                    -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE} -DSERRATE_SLEEF=${SERRATE_SLEEF}
                    -DSERRATE_SANITIZE=${SERRATE_SANITIZE})
install(PROGRAMS "${SERRATE_MODULE_DIR}/deps/libsleef.so.3"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/serrate/deps")

set(nvcc_arguments -DCMAKE_CXX_COMPILER=${SERRATE_CUDA_HOST_COMPILER}
                   -DCMAKE_CUDA_HOST_COMPILER=${SERRATE_CUDA_HOST_COMPILER}
                   -DCMAKE_CUDA_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
                   -DSERRATE_CUDA_ARCHITECTURES=${SERRATE_CUDA_ARCHITECTURES})
if(SERRATE_KOKKOS_CUDA)
  serrate_add_backend(cuda "${SERRATE_KOKKOS_CUDA}" ${nvcc_arguments})
else()
  # One from an earlier configuration would still be loaded, and never rebuilt.
  file(REMOVE "${SERRATE_MODULE_DIR}/libserrate_cuda.so")
endif()

if(SERRATE_HIP_ON_NVIDIA)
  if(NOT SERRATE_KOKKOS_CUDA)
    message(FATAL_ERROR "SERRATE_HIP_ON_NVIDIA needs the CUDA backend and its Kokkos")
  endif()
  serrate_add_backend(hip "${SERRATE_KOKKOS_CUDA}" ${nvcc_arguments} -DSERRATE_HIP_ON_NVIDIA=ON)
elseif(SERRATE_KOKKOS_HIP)
  serrate_add_backend(hip "${SERRATE_KOKKOS_HIP}" ${SERRATE_HIP_ARGUMENTS})
else()
  file(REMOVE "${SERRATE_MODULE_DIR}/libserrate_hip.so")
endif()

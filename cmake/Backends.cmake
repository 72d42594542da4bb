# Builds each backend that has a Kokkos as a project of its own, into lib/serrate.

include(ExternalProject)

set(SERRATE_KOKKOS_HOST "" CACHE PATH "A Kokkos for the CPU; by default, the one that CMake finds")
set(SERRATE_KOKKOS_CUDA "" CACHE PATH "A Kokkos built for CUDA; without one, no CUDA module")
set(SERRATE_CUDA_ARCHITECTURE "" CACHE STRING
    "The compute capability of that Kokkos, such as 90; by default, read from it")

set(SERRATE_MODULE_DIR "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/serrate")
add_custom_target(serrate_modules)

# The remaining arguments are further CMake arguments for backends/<name>.
function(serrate_add_backend name kokkos)
  string(REPLACE ";" "|" prefixes "${CMAKE_PREFIX_PATH}")
  ExternalProject_Add(serrate_${name}_module
    SOURCE_DIR "${PROJECT_SOURCE_DIR}/backends/${name}"
    BINARY_DIR "${PROJECT_BINARY_DIR}/backends/${name}"
    PREFIX "${PROJECT_BINARY_DIR}/backends/stamps"
    LIST_SEPARATOR "|"
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
               -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
               -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
               -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
               -DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${SERRATE_MODULE_DIR}
               -DCMAKE_PREFIX_PATH=${prefixes}
               -DKokkos_ROOT=${kokkos}
               ${ARGN}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  add_dependencies(serrate_modules serrate_${name}_module)
  install(PROGRAMS "${SERRATE_MODULE_DIR}/libserrate_${name}.so"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/serrate")
endfunction()

if(NOT SERRATE_KOKKOS_HOST)
  set(SERRATE_KOKKOS_HOST "${Kokkos_ROOT}")
endif()
serrate_add_backend(host "${SERRATE_KOKKOS_HOST}" -DSERRATE_SANITIZE=${SERRATE_SANITIZE})

if(SERRATE_KOKKOS_CUDA)
  if(NOT SERRATE_CUDA_ARCHITECTURE)
    file(GLOB_RECURSE header "${SERRATE_KOKKOS_CUDA}/include/KokkosCore_config.h")
    file(STRINGS "${header}" line LIMIT_COUNT 1
         REGEX "^#define KOKKOS_ARCH_(VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)[0-9]+")
    string(REGEX MATCH "[0-9]+" SERRATE_CUDA_ARCHITECTURE "${line}")
  endif()
  serrate_add_backend(cuda "${SERRATE_KOKKOS_CUDA}"
                      -DSERRATE_CUDA_ARCHITECTURE=${SERRATE_CUDA_ARCHITECTURE}
                      -DCMAKE_CUDA_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

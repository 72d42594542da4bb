# What the backend projects share. Each is configured on its own, by Backends.cmake, because each
# has its own Kokkos and may need its own compiler.

get_filename_component(SERRATE_ROOT "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/Settings.cmake")

# Without the component, a Kokkos built for CUDA would send every file through nvcc.
find_package(Kokkos REQUIRED COMPONENTS separable_compilation)
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "serrate needs Kokkos 3.4 or later, and ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()
find_package(Threads REQUIRED)

file(GLOB SERRATE_BIND_SOURCES CONFIGURE_DEPENDS "${SERRATE_ROOT}/backends/common/bind/*.cpp")

# Adds libserrate_<name>.so, which exports one symbol and so keeps its Kokkos to itself.
function(serrate_add_module name)
  set(target serrate_${name})
  add_library(${target} MODULE ${ARGN} "${SERRATE_ROOT}/backends/common/binding.cpp")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}" "${SERRATE_ROOT}"
                             "${SERRATE_ROOT}/core/abi" "${SERRATE_ROOT}/core/include")
  target_compile_definitions(${target} PRIVATE SERRATE_VERSION="${SERRATE_VERSION}")
  # The interpreter's slots hold values of several types in turn.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing>)
  target_link_options(${target} PRIVATE
                      "LINKER:--version-script=${SERRATE_ROOT}/backends/common/exports.map")
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden
                        VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# The files of a GPU module that include Kokkos, and so need the device compiler.
set(SERRATE_DEVICE_SOURCES ${SERRATE_BIND_SOURCES} "${SERRATE_ROOT}/backends/gpu/kokkos_device.cpp")

# Takes Kokkos' headers and library but not its flags, which would make every file device code.
function(serrate_add_gpu_module name)
  set(target serrate_${name})
  serrate_add_module(${name} ${SERRATE_DEVICE_SOURCES} api.cpp module.cpp
                     "${SERRATE_ROOT}/backends/gpu/runtime.cpp")
  target_include_directories(${target} SYSTEM PRIVATE
                             $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE $<TARGET_FILE:Kokkos::kokkoscore>)
  # A missing symbol would otherwise show only on a machine with that GPU.
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--as-needed)
  if(Kokkos_ENABLE_OPENMP)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX)
  endif()
endfunction()

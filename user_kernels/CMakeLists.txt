# The optional headers for users' kernels and Views, and the building of the project's own such programs.

target_include_directories(serrate INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set(helper "${PROJECT_SOURCE_DIR}/cmake/SerrateKernels.cmake")
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES "${helper}" DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/serrate)

# The build tree can be found like an installation.
set(package "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/serrate")
export(TARGETS serrate NAMESPACE serrate:: FILE "${package}/serrateConfig.cmake")
configure_file("${helper}" "${package}/SerrateKernels.cmake" COPYONLY)

# Builds the project in `folder` as a user would, with the Kokkos of each of the backends that
# follow, and sets `built` to those that have one. Its program is to be called <name>-<backend>.
# A build with sanitizers leaves them out.
function(serrate_add_kernel_project name folder)
  string(REPLACE ";" "|" prefixes "${CMAKE_PREFIX_PATH}")
  set(host -DKokkos_ROOT=${SERRATE_KOKKOS_HOST} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  set(cuda -DKokkos_ROOT=${SERRATE_KOKKOS_CUDA} -DCMAKE_CXX_COMPILER=${SERRATE_CUDA_HOST_COMPILER}
           -DCMAKE_CUDA_HOST_COMPILER=${SERRATE_CUDA_HOST_COMPILER})
  set(hip -DKokkos_ROOT=${SERRATE_KOKKOS_HIP} ${SERRATE_HIP_ARGUMENTS})
  if(SERRATE_CUDA_TARGETS)
    list(JOIN SERRATE_CUDA_TARGETS "|" targets)
    list(APPEND cuda -DCMAKE_CUDA_ARCHITECTURES=${targets})
  endif()

  set(built "")
  foreach(backend IN LISTS ARGN)
    string(TOUPPER ${backend} upper)
    if(SERRATE_SANITIZE OR NOT (backend STREQUAL "host" OR SERRATE_KOKKOS_${upper}))
      continue()
    endif()
    ExternalProject_Add(${name}-${backend}
      SOURCE_DIR "${folder}"
      BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/${name}-${backend}"
      PREFIX "${CMAKE_CURRENT_BINARY_DIR}/stamps"
      DEPENDS serrate
      LIST_SEPARATOR "|"
      CMAKE_ARGS --fresh
                 -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
                 -DCMAKE_BUILD_RPATH=$ORIGIN/../lib
                 -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
                 -DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}
                 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
                 -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
                 -DCMAKE_PREFIX_PATH=${prefixes}
                 -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                 -Dserrate_DIR=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/serrate
                 -DPROGRAM=${name}-${backend}
                 ${${backend}}
      BUILD_ALWAYS ON
      INSTALL_COMMAND "")
    list(APPEND built ${backend})
  endforeach()
  set(built ${built} PARENT_SCOPE)
endfunction()

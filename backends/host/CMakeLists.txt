cmake_minimum_required(VERSION 3.25)
project(serrate_host LANGUAGES CXX)
include(../../cmake/BackendModule.cmake)

set(interpreters isa/baseline.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND interpreters isa/avx2.cpp isa/avx512.cpp)
  set(vector_flags -mprefer-vector-width=512 $<$<CXX_COMPILER_ID:Clang>:-fveclib=libmvec>)
endif()

serrate_add_module(host ${interpreters} ${SERRATE_BIND_SOURCES} crew.cpp launch_thread.cpp
                   machine.cpp module.cpp queue.cpp vectors.cpp)
serrate_compile_by_folder(serrate_host ${SERRATE_BIND_SOURCES})
target_link_libraries(serrate_host PRIVATE Kokkos::kokkos m)

# These flags give up errno and the floating-point status flags, and change no result.
set_source_files_properties(${interpreters} PROPERTIES COMPILE_OPTIONS
  "-fno-math-errno;-fno-trapping-math;-ffp-contract=off;${vector_flags}")

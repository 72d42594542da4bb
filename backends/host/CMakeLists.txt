cmake_minimum_required(VERSION 3.25)
project(serrate_host LANGUAGES CXX)
include(../../cmake/BackendModule.cmake)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(interpreters isa/baseline.cpp isa/avx2.cpp isa/avx512.cpp isa/avx512_folds.cpp)
  set(maths maths/sse2.cpp maths/avx2.cpp maths/avx512.cpp)
  set_property(SOURCE ${interpreters} PROPERTY COMPILE_OPTIONS -mprefer-vector-width=512)
  set_property(SOURCE maths/avx2.cpp PROPERTY COMPILE_OPTIONS -mavx2)
  set_property(SOURCE maths/avx512.cpp PROPERTY COMPILE_OPTIONS -mavx512f -mavx512dq)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(interpreters isa/baseline.cpp)
  set(maths maths/neon.cpp)
else()
  message(FATAL_ERROR "serrate runs on x86-64 and aarch64, and not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

serrate_add_module(host ${interpreters} ${maths} ${SERRATE_BIND_SOURCES} crew.cpp launch_thread.cpp
                   machine.cpp module.cpp queue.cpp vectors.cpp)
serrate_compile_by_folder(serrate_host ${SERRATE_BIND_SOURCES})
target_link_libraries(serrate_host PRIVATE Kokkos::kokkos m)

# These flags give up errno and the floating-point status flags, and change no result.
set_property(SOURCE ${interpreters} ${maths} APPEND PROPERTY COMPILE_OPTIONS
             -fno-math-errno -fno-trapping-math -ffp-contract=off)

# SLEEF is packaged only as a shared library, so a copy of it goes with the module.
find_path(SLEEF_HEADERS sleef.h HINTS "${SERRATE_SLEEF}/include")
find_library(SLEEF_LIBRARY libsleef.so.3 HINTS "${SERRATE_SLEEF}/lib")
if(NOT SLEEF_HEADERS OR NOT SLEEF_LIBRARY)
  message(FATAL_ERROR "The host backend needs SLEEF 3 (Debian's libsleef-dev, conda-forge's sleef); "
                      "put it on CMAKE_PREFIX_PATH, or set SERRATE_SLEEF to its prefix")
endif()
configure_file("${SLEEF_LIBRARY}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/deps/libsleef.so.3" COPYONLY)
target_include_directories(serrate_host SYSTEM PRIVATE "${SLEEF_HEADERS}")
cmake_path(GET SLEEF_LIBRARY PARENT_PATH sleef_folder)
# By flags, since CMake would put the folder of a library that it knows into the search path.
target_link_options(serrate_host PRIVATE "-L${sleef_folder}")
target_link_libraries(serrate_host PRIVATE -l:libsleef.so.3)
set_property(TARGET serrate_host PROPERTY BUILD_RPATH "$ORIGIN/deps")
if(NOT SERRATE_FOR_WHEEL)
  # The original serves a module that is linked or copied into a folder of SERRATE_MODULE_PATH.
  set_property(TARGET serrate_host APPEND PROPERTY BUILD_RPATH "${sleef_folder}")
endif()

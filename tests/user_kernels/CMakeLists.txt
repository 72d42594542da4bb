# A project of its own, built with each Kokkos as a user's would be.
cmake_minimum_required(VERSION 3.25)
project(user_kernel_tests LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Catch2 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(serrate REQUIRED)
include("${serrate_DIR}/SerrateKernels.cmake")

add_executable(${PROGRAM} kernels.cpp tests.cpp views.cpp)
serrate_target_kernels(${PROGRAM} kernels.cpp views.cpp)
target_include_directories(${PROGRAM} PRIVATE ../cpp)
target_link_libraries(${PROGRAM} PRIVATE Catch2::Catch2 Threads::Threads)
set_property(SOURCE tests.cpp views.cpp APPEND PROPERTY COMPILE_OPTIONS
             $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O0>)

# A project of its own, as a user's would be: cmake -Dserrate_DIR=... -DKokkos_ROOT=...
cmake_minimum_required(VERSION 3.25)
project(particles LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
set(PROGRAM particles CACHE STRING "The name of the program")

find_package(serrate REQUIRED)
include("${serrate_DIR}/SerrateKernels.cmake")

add_executable(${PROGRAM} main.cpp)
serrate_target_kernels(${PROGRAM} main.cpp)

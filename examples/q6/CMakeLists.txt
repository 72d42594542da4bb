# A project of its own, as a user's would be: cmake -Dserrate_DIR=... -DKokkos_ROOT=...
cmake_minimum_required(VERSION 3.25)
project(q6 LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
set(PROGRAM q6 CACHE STRING "The name of the program")

find_package(serrate REQUIRED)
include("${serrate_DIR}/SerrateKernels.cmake")

add_executable(${PROGRAM} main.cpp trijet.cpp)
serrate_target_kernels(${PROGRAM} trijet.cpp)

cmake_minimum_required(VERSION 3.25)
project(serrate_cuda LANGUAGES CXX)
include(../../cmake/BackendModule.cmake)
include(../../cmake/KokkosWithNvcc.cmake)

set(device_sources ${SERRATE_BIND_SOURCES} ../gpu/kokkos_device.cpp)
serrate_add_module(cuda ${device_sources} api.cpp module.cpp)
serrate_compile_with_nvcc(serrate_cuda ${device_sources})

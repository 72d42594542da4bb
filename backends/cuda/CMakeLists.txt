cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES ${SERRATE_CUDA_ARCHITECTURE}-real)
project(serrate_cuda LANGUAGES CXX CUDA)
include(../../cmake/BackendModule.cmake)
include(../../cmake/KokkosWithNvcc.cmake)

set(device_sources ${SERRATE_BIND_SOURCES} ../gpu/kokkos_device.cpp)
serrate_add_module(cuda ${device_sources} api.cpp module.cpp)
serrate_compile_with_nvcc(serrate_cuda ${device_sources})
target_compile_definitions(serrate_cuda PRIVATE
                           SERRATE_CUDA_ARCHITECTURE=${SERRATE_CUDA_ARCHITECTURE})

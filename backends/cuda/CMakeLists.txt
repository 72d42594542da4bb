cmake_minimum_required(VERSION 3.25)
project(serrate_cuda LANGUAGES CXX)
include(../../cmake/BackendModule.cmake)
include(../../cmake/KokkosWithNvcc.cmake)

serrate_add_gpu_module(cuda)
serrate_compile_with_nvcc(serrate_cuda ${SERRATE_DEVICE_SOURCES})

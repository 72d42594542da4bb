# This folder is also a project of its own, which uses an installed serrate.
cmake_minimum_required(VERSION 3.25)
project(dimuon LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(serrate REQUIRED)
endif()

add_library(dimuon_analysis STATIC analysis.cpp plot.cpp)
target_link_libraries(dimuon_analysis PUBLIC serrate::serrate)

add_executable(dimuon main.cpp generate.cpp)
target_link_libraries(dimuon PRIVATE dimuon_analysis)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_executable(dimuon_mpi mpi.cpp)
  target_link_libraries(dimuon_mpi PRIVATE dimuon_analysis MPI::MPI_CXX)
endif()

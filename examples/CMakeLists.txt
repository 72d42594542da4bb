add_subdirectory(dimuon)

add_executable(serrate-info info.cpp)
target_link_libraries(serrate-info PRIVATE serrate::serrate)

add_executable(peak_fit peak_fit.cpp)
target_link_libraries(peak_fit PRIVATE serrate::serrate)

# These need Kokkos itself, and a compiler for each GPU.
if(SERRATE_BUILD_TESTS)
  serrate_add_kernel_project(q6 "${CMAKE_CURRENT_SOURCE_DIR}/q6" host cuda hip)
  serrate_add_kernel_project(particles "${CMAKE_CURRENT_SOURCE_DIR}/particles" host cuda hip)
endif()

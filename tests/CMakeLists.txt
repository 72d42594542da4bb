find_package(Catch2 3 REQUIRED)
find_package(dlpack REQUIRED)
find_package(Threads REQUIRED)
link_libraries(Threads::Threads)

# The structures of DLPack and of Arrow's C interfaces.
add_library(exchange_headers INTERFACE)
target_link_libraries(exchange_headers INTERFACE dlpack::dlpack)
target_include_directories(exchange_headers SYSTEM INTERFACE
                           $<TARGET_PROPERTY:Arrow::arrow_shared,INTERFACE_INCLUDE_DIRECTORIES>)

file(GLOB sources CONFIGURE_DEPENDS cpp/*.cpp)
# ThreadSanitizer cannot see how Arrow's own threads synchronize, so its build reads no files.
if(SERRATE_SANITIZE STREQUAL thread)
  list(FILTER sources EXCLUDE REGEX "/(chunks|data_sets)\\.cpp$")
endif()
add_executable(serrate_tests ${sources})
target_link_libraries(serrate_tests PRIVATE serrate::serrate Catch2::Catch2WithMain exchange_headers)
# The time goes into compiling the tests, not into running their own code.
target_compile_options(serrate_tests PRIVATE -O0)
serrate_compile_by_folder(serrate_tests ${sources})
if(SERRATE_SANITIZE STREQUAL thread)
  # Its kernels run on one thread, so the long tests of kernels would show it nothing more.
  add_test(NAME serrate_tests COMMAND serrate_tests "~[fusion]~[sort]~[cumulative]~[reduce]~[large]")
else()
  add_test(NAME serrate_tests COMMAND serrate_tests)
endif()

# By default the CPU runs its widest instruction set.
foreach(set IN ITEMS baseline avx2)
  add_test(NAME maths_in_${set} COMMAND serrate_tests "[maths]")
  set_tests_properties(maths_in_${set} PROPERTIES ENVIRONMENT SERRATE_CPU_ISA=${set})
endforeach()

# The manual's C++ example is a test.
set(manual "${PROJECT_SOURCE_DIR}/docs/asynchrony.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" page)
string(REGEX REPLACE ".*```cpp\n([^`]*)```.*" "\\1" example "${page}")
configure_file(cpp/manual.cpp.in manual.cpp @ONLY)
target_sources(serrate_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/manual.cpp")
target_include_directories(serrate_tests PRIVATE cpp)

set(test_modules "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/test-modules")
add_library(mock_backend MODULE modules/mock_backend.cpp)
target_include_directories(mock_backend PRIVATE .. ../core/abi ../core/include)
target_compile_definitions(mock_backend PRIVATE SERRATE_VERSION="${SERRATE_VERSION}")
add_library(label_tool MODULE modules/label_tool.cpp)
add_library(moved_proc MODULE modules/moved_proc.cpp)
target_link_libraries(moved_proc PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(mock_backend label_tool moved_proc PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${test_modules}")
add_dependencies(serrate_tests mock_backend label_tool moved_proc)

# A copy of the host module under a GPU's name is a second device, on any machine.
set(twin "${CMAKE_CURRENT_BINARY_DIR}/twin")
file(MAKE_DIRECTORY "${twin}")
add_test(NAME make_twin_device COMMAND "${CMAKE_COMMAND}" -E copy
         "${SERRATE_MODULE_DIR}/libserrate_host.so" "${twin}/libserrate_cuda.so")
set_tests_properties(make_twin_device PROPERTIES FIXTURES_SETUP twin)
add_test(NAME serrate_tests_with_twin_device COMMAND serrate_tests "[streams],[stress],[exchange]")
set_tests_properties(serrate_tests_with_twin_device PROPERTIES FIXTURES_REQUIRED twin
                     ENVIRONMENT "SERRATE_MODULE_PATH=${twin}:${SERRATE_MODULE_DIR}")

# The kernels with the wide teams of NVIDIA's and AMD's GPUs, as fibers on the CPU.
if(NOT SERRATE_SANITIZE STREQUAL thread)
  set(wide "${test_modules}/wide")
  serrate_add_module_project(serrate_wide_modules tests/modules/wide "${wide}" "${SERRATE_KOKKOS_HOST}"
                             -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                             -DSERRATE_SANITIZE=${SERRATE_SANITIZE})
  # Left out are the tests of queues, pools and other libraries, and those that only count launches.
  set(kernel_tests "~[memory]~[streams]~[stress]~[exchange]~[files]~[async_result]~[maths]")
  string(APPEND kernel_tests "~[large]~\"launches and readbacks*\"~\"one bad operation*\"")
  # An overrun shows in either order.
  set(orders forwards backwards)
  set(shapes cuda hip)
  if(SERRATE_SANITIZE)
    set(orders backwards)
    set(shapes hip)
  endif()
  foreach(order IN LISTS orders)
    add_test(NAME wide_teams_${order} COMMAND serrate_tests "${kernel_tests}")
    set_property(TEST wide_teams_${order} PROPERTY ENVIRONMENT SERRATE_WIDE_ORDER=${order}
                 "SERRATE_MODULE_PATH=${wide}/cuda:${wide}/hip:${SERRATE_MODULE_DIR}")
  endforeach()
  # A wrong sum on that device shows that its module is loaded, and that a race does not go unseen.
  foreach(backend IN LISTS shapes)
    add_test(NAME wide_teams_miss_a_barrier_${backend}
             COMMAND serrate_tests "scans match plain loops across tile edges - std::int32_t")
    set_tests_properties(wide_teams_miss_a_barrier_${backend} PROPERTIES
      PASS_REGULAR_EXPRESSION "FAILED:.*with expansion:.*device := ${backend}:0"
      ENVIRONMENT "SERRATE_MODULE_PATH=${wide}/${backend}:${SERRATE_MODULE_DIR};SERRATE_WIDE_SKIP=serrate::accumulate@4")
  endforeach()
endif()

serrate_add_kernel_project(user_kernel_tests "${CMAKE_CURRENT_SOURCE_DIR}/user_kernels" host cuda)
foreach(backend IN LISTS built)
  add_test(NAME user_kernel_tests-${backend} COMMAND "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/user_kernel_tests-${backend}")
  set_tests_properties(user_kernel_tests-${backend} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(NOT SERRATE_SANITIZE STREQUAL thread)
  add_executable(serrate_fuzz fuzz/main.cpp fuzz/targets.cpp)
  target_link_libraries(serrate_fuzz PRIVATE serrate::serrate exchange_headers)
  target_compile_options(serrate_fuzz PRIVATE -O0)
  add_test(NAME fuzz COMMAND serrate_fuzz --runs 3000 --seed 1)
  set_tests_properties(fuzz PROPERTIES FIXTURES_REQUIRED twin
                       ENVIRONMENT "SERRATE_MODULE_PATH=${twin}:${SERRATE_MODULE_DIR}")
endif()

find_package(Catch2 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS cpp/*.cpp)
add_executable(serrate_tests ${sources})
target_link_libraries(serrate_tests PRIVATE serrate::serrate Catch2::Catch2WithMain)
# The time goes into compiling the tests, not into running their own code.
target_compile_options(serrate_tests PRIVATE -O0)
target_precompile_headers(serrate_tests PRIVATE
  <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators_all.hpp>
  <catch2/matchers/catch_matchers_all.hpp> <functional> <random> <thread> <variant>)
add_test(NAME serrate_tests COMMAND serrate_tests)

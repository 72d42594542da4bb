find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(serrate_bench ${sources})
target_link_libraries(serrate_bench PRIVATE serrate::serrate benchmark::benchmark)
target_compile_options(serrate_bench PRIVATE $<$<CONFIG:Release>:-O2>)

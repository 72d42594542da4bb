find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT nanobind_ROOT)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind CONFIG REQUIRED)
find_package(dlpack REQUIRED)

# Debian's pyconfig.h includes a file from beside its folder, where a compiler that has a sysroot of
# its own, such as conda's, does not look.
if(Python_INCLUDE_DIRS MATCHES "^/usr/include/")
  add_compile_options("SHELL:-idirafter /usr/include")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(serrate_core NB_SUPPRESS_WARNINGS ${sources})
serrate_compile_by_folder(serrate_core ${sources})
target_link_libraries(serrate_core PRIVATE serrate dlpack::dlpack)
# Only the structures of Arrow's C interfaces are needed.
target_include_directories(serrate_core SYSTEM PRIVATE
                           $<TARGET_PROPERTY:Arrow::arrow_shared,INTERFACE_INCLUDE_DIRECTORIES>)

# The package is put together in the build tree, with links to its sources.
set(package "${PROJECT_BINARY_DIR}/python/serrate")
set_target_properties(serrate_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}/_accelerate")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/serrate"
     serrate/*.py serrate/_accelerate/*.py serrate/*.pyi serrate/py.typed)
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/serrate/${module}" "${package}/${module}" SYMBOLIC)
endforeach()

add_custom_target(serrate_python ALL DEPENDS serrate_core)

# Links the module of a manylinux wheel to the HIP runtime of the machine that runs it.
#
# Such a wheel may link only to what it bundles and to what every system has. The runtime cannot be
# bundled, since it goes with the machine's driver and ROCm's compiler library. So the module links to
# an empty library that is an ELF filter on the runtime: with ROCm, the loader takes every symbol from
# there, and without, only this module fails to load.

execute_process(COMMAND "${CMAKE_OBJDUMP}" --private-headers --dynamic-syms "${HIP_LIBRARY}"
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "libamdhip64\\.so\\.[0-9]+" runtime "${listing}")

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(hip_runtime SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_options(hip_runtime PRIVATE "LINKER:--filter=${runtime}")

# The linker is shown a twin with the runtime's functions, so that it can still name a missing one.
string(REGEX MATCHALL " (__)?hip[A-Za-z0-9_]+\n" functions "${listing}")
list(REMOVE_DUPLICATES functions)
list(TRANSFORM functions REPLACE " (.*)\n" "extern \"C\" void \\1() {}\n")
string(JOIN "" functions ${functions})
file(CONFIGURE OUTPUT twin.cpp CONTENT "${functions}")
add_library(hip_runtime_twin SHARED "${CMAKE_CURRENT_BINARY_DIR}/twin.cpp")
set_target_properties(hip_runtime_twin PROPERTIES OUTPUT_NAME hip_runtime
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/twin")
target_link_libraries(serrate_hip PRIVATE hip_runtime_twin)

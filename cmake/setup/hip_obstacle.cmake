# Prints why this machine cannot compile HIP for SERRATE_HIP_ARCHITECTURES, or nothing.

include("${CMAKE_CURRENT_LIST_DIR}/../HipCompiler.cmake")
if(NOT hip_compiler)
  message("${hip_problem}")
  return()
endif()
string(REPLACE "," ";" architectures "${SERRATE_HIP_ARCHITECTURES}")
foreach(architecture IN LISTS architectures)
  # With -### the compiler looks for its device libraries and compiles nothing.
  execute_process(COMMAND "${hip_compiler}" ${hip_flags} "-###" -x hip -c /dev/null
                          --offload-arch=${architecture}
                  OUTPUT_QUIET ERROR_VARIABLE output)
  if(output MATCHES "error: ")
    message("${hip_compiler} cannot compile for ${architecture}; install a later ROCm")
    return()
  endif()
endforeach()

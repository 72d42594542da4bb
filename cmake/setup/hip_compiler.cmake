# Prints the path of the Clang that compiles HIP.

include("${CMAKE_CURRENT_LIST_DIR}/../HipCompiler.cmake")
message("${hip_compiler}")

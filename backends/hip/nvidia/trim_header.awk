# Prints HIP's header for NVIDIA with only the wrappers that the backend calls, because many of the
# others do not compile against a later CUDA. The backend's sources come first, then the header.

FILENAME !~ /nvidia_hip_runtime_api\.h$/ {
  gsub(/SERRATE_VENDOR\(/, "hip")
  for (i = split($0, words, /[^A-Za-z0-9_]+/); i > 0; --i) used[words[i]] = 1
  next
}

# Properties that CUDA 13 no longer has.
/cdprop\.(clockRate|memoryClockRate|computeMode|cooperativeMultiDevice|kernelExecTimeout)/ { next }
/= cudaDevAttrCooperativeMultiDeviceLaunch;/ { next }

wrapper != "" || /^(inline static|static inline|template|__HIP_DEPRECATED)/ {
  wrapper = wrapper $0 "\n"
  depth += gsub(/[{]/, "{") - gsub(/[}]/, "}")
  if (depth > 0 || wrapper !~ /[{]/) next
  match(wrapper, /hip[A-Za-z0-9_]*\(/)
  name = substr(wrapper, RSTART, RLENGTH - 1)
  # The wrappers themselves call the conversions.
  if (name in used || name ~ /^hip(CUDAErrorTo|ErrorToCuda|MemcpyKindTo)/) printf "%s", wrapper
  wrapper = ""
  next
}

{ print }

END {
  print "#define hipMemAllocationTypePinned cudaMemAllocationTypePinned"
  print "#define hipMemLocationTypeDevice cudaMemLocationTypeDevice"
}

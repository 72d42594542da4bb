# serrate_cuda_architectures(<wanted> <Kokkos' version> <its options> <its own list>)
#
# Sets `module_architectures` and `kokkos_architectures` to the compute capabilities that the module
# and its Kokkos have machine code for. Kokkos runs a kernel of its own when it starts, and aborts if
# that fails, so a list that it cannot serve is an error here.
function(serrate_cuda_architectures wanted version options listed)
  string(REGEX MATCHALL "sm_[0-9]+" flags "${options}")
  string(REGEX MATCHALL "[0-9]+" kokkos "${flags};${listed}")
  string(REGEX MATCHALL "[0-9]+" module "${wanted}")
  if(NOT module AND NOT kokkos)
    message(FATAL_ERROR "Set SERRATE_CUDA_ARCHITECTURES to those of the Kokkos in ${Kokkos_DIR}")
  elseif(NOT module)
    set(module ${kokkos})
  elseif(NOT kokkos)
    set(kokkos ${module})
  endif()
  foreach(list IN ITEMS module kokkos)
    list(REMOVE_DUPLICATES ${list})
    list(SORT ${list} COMPARE NATURAL)
    set(${list}_architectures ${${list}} PARENT_SCOPE)
  endforeach()

  foreach(architecture IN LISTS module)
    # Machine code serves its own generation. Kokkos 4 also starts on later ones, from its PTX.
    math(EXPR oldest "${architecture} / 10 * 10")
    if(version VERSION_GREATER_EQUAL 4)
      set(oldest 0)
    endif()
    set(is_served OFF)
    foreach(built IN LISTS kokkos)
      if(built GREATER_EQUAL oldest AND built LESS_EQUAL architecture)
        set(is_served ON)
      endif()
    endforeach()
    if(NOT is_served)
      list(JOIN kokkos "," names)
      message(FATAL_ERROR "SERRATE_CUDA_ARCHITECTURES has ${architecture}, on which the Kokkos in "
                          "${Kokkos_DIR}, built for ${names}, cannot start; "
                          "use a Kokkos 4 that is built for the oldest architecture")
    endif()
  endforeach()
endfunction()

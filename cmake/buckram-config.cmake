# find_package(buckram) gives buckram::buckram, buckram::io and, where it was built, buckram::sim,
# and each again with the suffix _static. These names also serve as components.
include(${CMAKE_CURRENT_LIST_DIR}/buckram-targets.cmake)

# Only the static libraries need these, so only a project that links them notices one missing.
function(_buckram_find_dependencies)
  find_package(Threads QUIET)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(BUCKRAM_HWLOC QUIET IMPORTED_TARGET hwloc)
    pkg_check_modules(BUCKRAM_JANSSON QUIET IMPORTED_TARGET jansson)
    pkg_check_modules(BUCKRAM_XXHASH QUIET IMPORTED_TARGET libxxhash)
  endif()
endfunction()
_buckram_find_dependencies()

foreach(_buckram_component IN LISTS buckram_FIND_COMPONENTS)
  set(buckram_${_buckram_component}_FOUND FALSE)
  if(TARGET buckram::${_buckram_component})
    set(buckram_${_buckram_component}_FOUND TRUE)
  elseif(buckram_FIND_REQUIRED_${_buckram_component})
    set(buckram_FOUND FALSE)
    set(buckram_NOT_FOUND_MESSAGE "this installation has no buckram::${_buckram_component}")
  endif()
endforeach()
unset(_buckram_component)

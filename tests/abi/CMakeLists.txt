if(BUCKRAM_SANITIZE)
  return()
endif()

add_test(NAME abi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_abi.py ${PROJECT_BINARY_DIR})
add_test(NAME abi-check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/catches_breaks.sh ${PROJECT_BINARY_DIR})
set_tests_properties(abi abi-check PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER}")

# abidiff reads the types from debug information. The kernels' loops have no public ones, and are
# slow enough to compile.
foreach(library buckram buckram_io buckram_sim)
  get_target_property(sources ${library}_objects SOURCES)
  get_target_property(folder ${library}_objects SOURCE_DIR)
  list(FILTER sources EXCLUDE REGEX "_(portable|avx2|avx512)\\.c$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    set_property(SOURCE ${source} DIRECTORY ${folder} APPEND PROPERTY COMPILE_OPTIONS -g)
  endforeach()
endforeach()

if(WIN32)
  add_subdirectory(windows)
else()
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
endif()

# PoCL takes most of a minute to compile the kernels, once for every process that is first to need
# them. So this test compiles them, while those that need none of its work keep the cores busy.
if(NOT BUCKRAM_SANITIZE AND NOT WIN32)
  add_test(NAME verify COMMAND buckram_cli verify)
  set_tests_properties(verify PROPERTIES COST 200)
endif()
set(beside_verify cgroup faults io lanes oracle scenes)
# For the same reason, the tests that compile kernels for work-groups of 64 take turns.
set(in_groups_of_64 faults identity sequences)
# These start early, so that no core waits for one of them at the end.
set(long_tests cli exact faults identity real-scenes)

# buckram_test(NAME SOURCES ... LIBRARIES ...) builds tests/test-NAME and registers it with CTest.
function(buckram_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test-${name} ${TEST_SOURCES})
  set_target_properties(test-${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(test-${name} PRIVATE -O1) # The work is in the libraries.
  target_compile_definitions(test-${name} PRIVATE
    BK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BK_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
  target_link_libraries(test-${name} PRIVATE PkgConfig::CRITERION m ${TEST_LIBRARIES})
  if(BUCKRAM_SANITIZE STREQUAL thread)
    target_sources(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/race_sandbox.c)
  endif()
  add_test(NAME ${name} COMMAND test-${name})
  if(NOT name IN_LIST beside_verify)
    set_tests_properties(${name} PROPERTIES DEPENDS verify)
  endif()
  if(name IN_LIST in_groups_of_64)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK groups_of_64)
  endif()
  if(name IN_LIST long_tests)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(exact)
add_subdirectory(faults)
add_subdirectory(response)
add_subdirectory(motion)
add_subdirectory(nearest)
add_subdirectory(tangles)
add_subdirectory(io)
add_subdirectory(scenes)
add_subdirectory(cli)
add_subdirectory(sim)
add_subdirectory(physics)
if(WIN32)
  buckram_test(windows SOURCES cli/program.c windows/test_files.c windows/test_program.c
               LIBRARIES test_support PkgConfig::BUCKRAM_JANSSON)
  add_dependencies(test-windows buckram_cli)
  target_include_directories(test-windows SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  target_compile_definitions(test-windows PRIVATE
    BK_PROGRAM="$<TARGET_FILE:buckram_cli>" BK_CACHE_DIR="${PROJECT_BINARY_DIR}/cache")
  return() # The rest is about Linux's tools, or compiles the kernels once more.
endif()
# It is a fourth copy of every kernel, and slow to compile.
if(NOT BUCKRAM_SANITIZE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  add_subdirectory(lanes)
endif()
add_subdirectory(levels)
add_subdirectory(install)
add_subdirectory(abi)
add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(viewer)

buckram_test(detection
  SOURCES test_detection_cases.c test_odd_meshes.c test_pairs.c test_remesh.c
          test_results.c test_selection.c test_thickness.c
  LIBRARIES test_support buckram_oracle)

buckram_test(shapes SOURCES test_crowds.c test_fans.c test_query_arguments.c test_slanted.c
             LIBRARIES test_support buckram_oracle)
target_include_directories(test-shapes SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})

buckram_test(response SOURCES test_response_cases.c test_violent_steps.c LIBRARIES test_support)

buckram_test(identity SOURCES test_budget.c test_identity.c test_sort_and_scan.c
             LIBRARIES test_support)
target_include_directories(test-identity SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})

buckram_test(interface SOURCES test_arguments.c test_calls.c test_devices.c test_guest.c
             LIBRARIES test_support)

buckram_test(real-scenes SOURCES test_real_scenes.c LIBRARIES test_support)

add_test(NAME example-first COMMAND example-first)
add_test(NAME example-cloth COMMAND example-cloth)
set_tests_properties(example-cloth PROPERTIES PASS_REGULAR_EXPRESSION "beyond the ridge")

if(WIN32)
  return() # The rest needs Linux, or a real OpenCL device.
endif()

buckram_test(cgroup SOURCES test_cgroup.c LIBRARIES test_support)
target_link_options(test-cgroup PRIVATE LINKER:--wrap=bk_cgroup_read_limits)

buckram_test(oclgrind SOURCES test_oclgrind.c ../faults/calls.c LIBRARIES test_support)
target_include_directories(test-oclgrind SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
find_file(OCLGRIND_ICD liboclgrind-rt-icd.so PATHS /usr /usr/local
          PATH_SUFFIXES lib lib64 lib/oclgrind lib64/oclgrind)
target_compile_definitions(test-oclgrind PRIVATE BK_OCLGRIND_ICD="${OCLGRIND_ICD}")

# Drivers are asked for no warnings, and most let reserved words pass. This lets neither.
find_program(OPENCL_C_COMPILER clang)
if(OPENCL_C_COMPILER)
  get_target_property(programs buckram_objects BUCKRAM_PROGRAMS)
  set(check ${OPENCL_C_COMPILER} -x cl -fsyntax-only -Wall -Wextra -Wpedantic -Werror
            -Wno-unused-function -Wno-unused-parameter)
  foreach(word quad complex imaginary ulonglong generic pipe uniform)
    list(APPEND check -D${word}=a.reserved.word)
  endforeach()
  set(as_1_2 -target spir -cl-std=CL1.2 -D__OPENCL_VERSION__=120)
  add_test(NAME opencl-c-1.2 COMMAND ${check} ${as_1_2} -DBK_HAS_DOUBLES=1 -DBK_WORKS_ALONE=0
           ${programs})
  add_test(NAME opencl-c-3.0 COMMAND ${check} -target spir64 -cl-std=CL3.0
           -D__OPENCL_VERSION__=300 -DBK_HAS_DOUBLES=1 -DBK_WORKS_ALONE=1 ${programs})
  # A device without doubles never builds these, since all their kernels need doubles.
  list(FILTER programs EXCLUDE REGEX "/(convex|intersections|nearest|posed|rigid|terms|truncation)\\.cl$")
  add_test(NAME opencl-c-without-doubles COMMAND ${check} ${as_1_2} -Xclang -cl-ext=-cl_khr_fp64
           -DBK_HAS_DOUBLES=0 -DBK_WORKS_ALONE=0 ${programs})
endif()

if(OPENCL_LOADER)
  buckram_test(shared-buffers SOURCES test_shared_buffers.c LIBRARIES test_support ${OPENCL_LOADER})
  target_include_directories(test-shared-buffers SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  add_test(NAME example-shared-buffers COMMAND example-shared-buffers)
  set_tests_properties(example-shared-buffers PROPERTIES DEPENDS verify
                       PASS_REGULAR_EXPRESSION "rests at z = 0.010")
endif()

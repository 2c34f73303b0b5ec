add_library(test_tracking STATIC tracking.c)
target_link_libraries(test_tracking PUBLIC buckram_sim_static m)

add_executable(measure-tracking measure_tracking.c)
set_target_properties(measure-tracking PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(measure-tracking PRIVATE test_tracking)

buckram_test(sim
  SOURCES scenes.c test_calls.c test_errors.c test_faults.c test_format_1.c
          test_methods.c test_scene_file.c
  LIBRARIES test_allocations test_tracking test_support
            PkgConfig::BUCKRAM_JANSSON PkgConfig::BUCKRAM_XXHASH)

add_library(test_response_support STATIC campaign.c exact_check.c motion.c pieces.c)
target_link_libraries(test_response_support PUBLIC test_support buckram_oracle)

buckram_test(sequences SOURCES test_campaign.c test_friction.c test_large_zones.c test_resting.c
             test_wringing.c
             LIBRARIES test_response_support)

buckram_test(features SOURCES test_constraints.c test_forces.c test_reports.c
             LIBRARIES test_response_support)

buckram_test(quality SOURCES test_legs.c test_pressed.c test_real_contacts.c test_work.c
             LIBRARIES test_response_support)

buckram_test(truncate SOURCES test_truncate.c LIBRARIES test_response_support)

add_executable(fuzz-resolve fuzz_resolve.c)
set_target_properties(fuzz-resolve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(fuzz-resolve PRIVATE test_response_support)

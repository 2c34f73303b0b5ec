buckram_test(detection
  SOURCES brute_force.c test_detection_cases.c test_pairs.c test_results.c test_selection.c
          test_thickness.c
  LIBRARIES test_support buckram_oracle)

buckram_test(response SOURCES test_response_cases.c test_violent_steps.c LIBRARIES test_support)

buckram_test(identity SOURCES test_budget.c test_identity.c LIBRARIES test_support)

buckram_test(interface SOURCES test_arguments.c test_calls.c test_devices.c LIBRARIES test_support)

buckram_test(real-scenes SOURCES test_real_scenes.c LIBRARIES test_support)

add_test(NAME example-first COMMAND example-first)

buckram_test(lanes SOURCES sixteen_lanes.c test_lanes.c LIBRARIES test_support)
target_include_directories(test-lanes SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})

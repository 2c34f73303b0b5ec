buckram_test(lanes SOURCES sixteen_lanes.c test_lanes.c LIBRARIES test_support)
target_include_directories(test-lanes SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
# Vectors wider than the registers never cross a call here, so their ABI does not matter.
set_source_files_properties(sixteen_lanes.c PROPERTIES COMPILE_OPTIONS -O1)

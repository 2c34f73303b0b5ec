add_library(test_support STATIC
  brute_force.c contexts.c memory.c mesh.c real_scenes.c samples.c steps.c)
target_compile_definitions(test_support PRIVATE
  BK_BUILD_LOCK="${CMAKE_CURRENT_BINARY_DIR}/kernel-build.lock"
  BK_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(test_support PUBLIC buckram_static buckram_generators test_scratch m)

add_library(test_allocations OBJECT allocations.c)
target_link_libraries(test_allocations PUBLIC PkgConfig::CRITERION)
foreach(name malloc calloc realloc free strdup bk_native_allocate bk_native_free bk_listing_open)
  target_link_options(test_allocations INTERFACE LINKER:--wrap=${name})
endforeach()

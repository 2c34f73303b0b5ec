add_library(test_support STATIC
  brute_force.c contexts.c memory.c mesh.c real_scenes.c samples.c steps.c)
target_compile_definitions(test_support PRIVATE
  BK_BUILD_LOCK="${CMAKE_CURRENT_BINARY_DIR}/kernel-build.lock"
  BK_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(test_support PUBLIC buckram_static buckram_generators test_scratch m)

add_library(test_allocations OBJECT allocations.c)
target_link_libraries(test_allocations PUBLIC PkgConfig::CRITERION Threads::Threads)
foreach(name malloc calloc aligned_alloc realloc free strdup strndup realpath opendir)
  target_link_options(test_allocations INTERFACE LINKER:--wrap=${name})
endforeach()

add_library(test_support STATIC
  brute_force.c contexts.c memory.c mesh.c real_scenes.c samples.c steps.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE
  BK_BUILD_LOCK="${CMAKE_CURRENT_BINARY_DIR}/kernel-build.lock"
  BK_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_link_libraries(test_support PUBLIC buckram_static buckram_scenes test_scratch m)

add_library(test_allocations OBJECT allocations.c)
target_include_directories(test_allocations PUBLIC
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host/include)
target_link_libraries(test_allocations PUBLIC PkgConfig::CRITERION Threads::Threads)
foreach(name malloc calloc aligned_alloc realloc free strdup strndup realpath opendir)
  target_link_options(test_allocations INTERFACE LINKER:--wrap=${name})
endforeach()

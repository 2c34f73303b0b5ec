# Each library holds a hidden copy of these objects.
add_library(buckram_base OBJECT adjacency.c arguments.c array.c error.c heap.c weld.c)
target_compile_definitions(buckram_base PRIVATE BK_VERSION="${PROJECT_VERSION}")

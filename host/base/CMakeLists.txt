# Each library holds a hidden copy of these objects.
add_library(buckram_base OBJECT adjacency.c arguments.c array.c error.c heap.c split.c weld.c)
file(GLOB system_sources CONFIGURE_DEPENDS ../system/${buckram_system}/*.c)
list(FILTER system_sources EXCLUDE REGEX "/(program|threads)\\.c$")
target_sources(buckram_base PRIVATE ${system_sources})
target_compile_definitions(buckram_base PRIVATE BK_VERSION="${PROJECT_VERSION}")

buckram_module(tangles)
file(GLOB tangle_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(buckram_objects PRIVATE ${tangle_sources})

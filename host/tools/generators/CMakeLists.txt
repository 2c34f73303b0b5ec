add_library(buckram_generators STATIC scenes.c fields.c shapes.c kick.c layers.c pile.c stack.c twist.c)
target_link_libraries(buckram_generators PRIVATE buckram_static m)

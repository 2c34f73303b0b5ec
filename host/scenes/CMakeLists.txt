add_library(buckram_scenes STATIC scenes.c fields.c shapes.c layers.c pile.c stack.c twist.c)
target_include_directories(buckram_scenes PUBLIC
  ${PROJECT_SOURCE_DIR}/host/include ${PROJECT_SOURCE_DIR}/host ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(buckram_scenes PRIVATE m)

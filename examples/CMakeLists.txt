add_executable(example-first first.c)
target_link_libraries(example-first PRIVATE buckram)

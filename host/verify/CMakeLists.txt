add_library(buckram_verify STATIC
  answers.c compare.c degenerate.c dump_read.c dump_write.c json.c outcome.c resolved.c suite.c)
target_include_directories(buckram_verify PUBLIC ${PROJECT_SOURCE_DIR}/host)
target_link_libraries(buckram_verify
  PUBLIC buckram_static buckram_io_static buckram_scenes PkgConfig::BUCKRAM_JANSSON
  PRIVATE PkgConfig::BUCKRAM_XXHASH m)

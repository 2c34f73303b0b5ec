add_library(buckram_verify STATIC
  answers.c calls_nearest.c calls_repair.c calls_rigid.c calls_steps.c calls_terms.c case.c
  compare.c degenerate.c dump_read.c dump_write.c json.c meshes.c outcome.c resolved.c scripts.c suite.c)
target_link_libraries(buckram_verify
  PUBLIC buckram_static buckram_io_static buckram_generators PkgConfig::BUCKRAM_JANSSON
  PRIVATE PkgConfig::BUCKRAM_XXHASH m)

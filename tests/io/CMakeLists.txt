add_library(test_scratch STATIC scratch.c $<$<NOT:$<PLATFORM_ID:Windows>>:scratch_posix.c>)
target_link_libraries(test_scratch PUBLIC PkgConfig::CRITERION buckram_io_static)

buckram_test(io
  SOURCES test_allocations.c test_bad_files.c test_constraints.c test_digits.c test_exports.c
          test_lists.c test_locale.c test_obj.c test_obj_rewrite.c test_off.c test_output_file.c
          test_ply.c test_polygons.c test_queries.c test_sequence.c test_step.c test_stl.c
          test_unicode.c test_write.c
  LIBRARIES test_allocations test_scratch)
target_link_options(test-io PRIVATE
  LINKER:--wrap=write,--wrap=close,--wrap=access
  LINKER:--wrap=bk_sync,--wrap=bk_name_nameless,--wrap=bk_replace)

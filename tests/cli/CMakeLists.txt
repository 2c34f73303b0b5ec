buckram_test(cli
  SOURCES program.c test_bench.c test_claims.c test_detect.c test_errors.c test_other_commands.c
          test_outcome.c test_resolve.c test_simulate.c test_verify.c test_queries.c test_repair.c
          test_bench_files.c test_path.c test_verify_scripts.c test_warnings.c
          test_animation.c test_json.c test_motion.c ${PROJECT_SOURCE_DIR}/host/tools/cli/statistics.c
  LIBRARIES test_allocations test_scratch buckram_verify PkgConfig::BUCKRAM_XXHASH)
add_dependencies(test-cli buckram_cli)
target_compile_definitions(test-cli PRIVATE
  BK_PROGRAM="$<TARGET_FILE:buckram_cli>" BK_CACHE_DIR="${PROJECT_BINARY_DIR}/cache")
# The longest under the sanitizers. It starts first, so that no core waits for it at the end.
set_tests_properties(cli PROPERTIES COST 100)

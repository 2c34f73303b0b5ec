add_executable(buckram_cli
  arguments.c bench.c ccd.c detect.c devices.c generate.c help.c job.c main.c options.c report.c
  resolve.c statistics.c values.c verify.c warnings.c
  progress.c run_folder.c run_record.c simulate.c)
set_target_properties(buckram_cli PROPERTIES OUTPUT_NAME buckram)
target_link_libraries(buckram_cli PRIVATE
  buckram_sim_static buckram_verify PkgConfig::BUCKRAM_XXHASH m)

# All but main, of which the viewer takes the parser and the messages.
add_library(buckram_commands STATIC
  animation.c animation_output.c journal.c
  arguments.c batches.c bench.c bench_plot.c bench_table.c ccd.c claims.c convert.c convex.c dent.c
  detect.c devices.c generate.c gnuplot.c help.c invocation.c job.c leg_files.c object_file.c
  on_device.c options.c outputs.c progress.c proximity.c repair.c report.c resolve.c run_folder.c
  rounding.c run_objects.c
  run_record.c simulate.c statistics.c sweep.c values.c verify.c view.c warnings.c)
target_sources(buckram_commands PRIVATE ${PROJECT_SOURCE_DIR}/host/system/${buckram_system}/program.c)
target_include_directories(buckram_commands SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(buckram_commands
  PUBLIC buckram_sim_static buckram_verify PkgConfig::BUCKRAM_XXHASH m)

add_executable(buckram_cli main.c)
set_target_properties(buckram_cli PROPERTIES OUTPUT_NAME buckram)
target_link_libraries(buckram_cli PRIVATE buckram_commands)

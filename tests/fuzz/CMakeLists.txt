# Without BUCKRAM_FUZZ the targets are only compiled, which keeps them in step with the parsers.
add_library(fuzz_support STATIC support.c)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/host)
target_link_libraries(fuzz_support PUBLIC buckram_io_static)

function(buckram_fuzzer name source)
  if(BUCKRAM_FUZZ)
    add_executable(fuzz-${name} ${source})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz-${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  else()
    add_library(fuzz-${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz-${name} PRIVATE fuzz_support ${ARGN})
endfunction()

foreach(format ply obj stl off)
  buckram_fuzzer(${format} mesh.c)
  target_compile_definitions(fuzz-${format} PRIVATE EXTENSION=".${format}")
endforeach()
buckram_fuzzer(tables tables.c)
buckram_fuzzer(scene scene.c buckram_sim_static)
buckram_fuzzer(checkpoint checkpoint.c buckram_sim_static PkgConfig::BUCKRAM_XXHASH)

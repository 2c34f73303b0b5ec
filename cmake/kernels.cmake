# Compiles kernels into buckram_objects, for both backends.
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/*.h ${PROJECT_SOURCE_DIR}/kernels/*.cl)
set(avx2_options -mavx2 -mbmi -mbmi2 -mtune=znver2)
set(avx2_lanes "#define BK_LANES 8\n#define BK_X86(name) _mm256_##name")
set(avx512_options -mavx512f -mavx512dq -mavx512vl -mbmi -mbmi2)
set(avx512_lanes "#define BK_LANES 16\n#define BK_X86(name) _mm512_##name")
# GCC 12 splits a kernel's loop so that a field of a struct is read after the struct is overwritten.
set(loop_options $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribution>)
# Under -fstack-reuse=none, it takes a vector whose lanes a loop writes for uninitialised.
list(APPEND loop_options $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(is_x86 TRUE)
else()
  set(is_x86 FALSE)
endif()

# Also leaves the text that a driver gets in programs/NAME.cl, for other compilers to check.
function(buckram_embed name entry)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
  set(program ${PROJECT_BINARY_DIR}/programs/${name}.cl)
  set_property(TARGET buckram_objects APPEND PROPERTY BUCKRAM_PROGRAMS ${program})
  add_custom_command(
    OUTPUT ${name}_source.c ${program}
    COMMAND ${CMAKE_COMMAND} -DENTRY=${entry} -DSYMBOL=bk_${name}_source -DOUTPUT=${name}_source.c
            -DPROGRAM=${program} -P ${script}
    DEPENDS ${kernel_files} ${script} ${entry}
    VERBATIM)
  target_sources(buckram_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_source.c)
endfunction()

# Compiles kernels/programs/NAME.h for OpenCL, for any CPU, and on x86 for the instruction sets that
# follow. One that is left out takes the loops of the set before it.
function(buckram_program name)
  string(TOUPPER ${name} NAME)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(folder ${PROJECT_SOURCE_DIR}/kernels)
  file(CONFIGURE OUTPUT ${stem}.cl CONTENT
"#include \"${folder}/programs/${name}.h\"
#include \"${folder}/base/entries.cl\"
BK_${NAME}_KERNELS(BK_ENTRY)
")
  buckram_embed(${name} ${stem}.cl)
  # The same kernels and the basics behind one entry point, for many worlds.
  if(name STREQUAL basics)
    set(own_kernels "")
    set(before BK_BEFORE_BASICS)
  else()
    set(own_kernels "BK_${NAME}_KERNELS(KERNEL)")
    set(before BK_BEFORE_OWN)
  endif()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/merged_program.cl.in ${stem}_merged.cl @ONLY)
  buckram_embed(merged_${name} ${stem}_merged.cl)
  foreach(isa portable avx2 avx512)
    if(isa STREQUAL portable OR (is_x86 AND isa IN_LIST ARGN))
      set(widest ${isa})
      file(CONFIGURE OUTPUT ${stem}_${isa}.c CONTENT
"${${isa}_lanes}
#define BK_LOOP_NAME(name) bk_##name##_${isa}_loop
#include \"fallback_cpu/vector_lanes.h\"
#include \"fallback_cpu/loops.h\"
#include \"kernels/programs/${name}.h\"
BK_${NAME}_KERNELS(BK_CPU_LOOP)
")
      target_sources(buckram_objects PRIVATE ${stem}_${isa}.c)
      set_source_files_properties(${stem}_${isa}.c PROPERTIES
                                  COMPILE_OPTIONS "${loop_options};${${isa}_options}")
    endif()
    set(${isa} ${widest})
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/kernel_infos.c.in ${stem}_infos.c @ONLY)
  target_sources(buckram_objects PRIVATE ${stem}_infos.c)
endfunction()

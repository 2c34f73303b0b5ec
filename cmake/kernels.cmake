# Compiles kernels into buckram_objects, for both backends.
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/*.h ${PROJECT_SOURCE_DIR}/kernels/*.cl)
set(avx2_options -mavx2 -mbmi -mbmi2 -mtune=znver2)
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
    DEPENDS ${kernel_files} ${script}
    VERBATIM)
  target_sources(buckram_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_source.c)
endfunction()

# The kernels of kernels/query/NAME.h; see host/backend/module.h.
function(buckram_module name)
  string(TOUPPER ${name} NAME)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(CONFIGURE OUTPUT ${stem}.cl CONTENT
"#include \"${PROJECT_SOURCE_DIR}/kernels/query/${name}.h\"
#define BK_MODULE_KERNELS BK_${NAME}_KERNELS
#include \"${PROJECT_SOURCE_DIR}/kernels/module.cl\"
")
  buckram_embed(${name} ${stem}.cl)
  set(widest portable)
  if(is_x86)
    set(widest avx2)
    set(isa avx2)
    set(lanes "#define BK_LANES 8\n#define BK_X86(name) _mm256_##name")
    configure_file(${PROJECT_SOURCE_DIR}/cmake/module.c.in ${stem}_avx2.c @ONLY)
    target_sources(buckram_objects PRIVATE ${stem}_avx2.c)
    set_source_files_properties(${stem}_avx2.c PROPERTIES COMPILE_OPTIONS "${avx2_options}")
  endif()
  set(isa portable)
  set(lanes "")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/module.c.in ${stem}_portable.c @ONLY)
  target_sources(buckram_objects PRIVATE ${stem}_portable.c)
endfunction()

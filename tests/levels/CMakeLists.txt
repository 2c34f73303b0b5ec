# Packagers and enclosing projects choose their own level of optimisation, and GCC has miscompiled
# the kernels at one level and not at another. The target check-LEVEL links the program to kernels
# of that level, which take the place of the library's, and holds it to the recorded digests.
get_target_property(kernels buckram_objects SOURCES)
list(FILTER kernels INCLUDE REGEX "_(portable|avx2|avx512)\\.c$")
foreach(kernel IN LISTS kernels)
  get_source_file_property(options ${kernel} TARGET_DIRECTORY buckram_objects COMPILE_OPTIONS)
  set_source_files_properties(${kernel} PROPERTIES COMPILE_OPTIONS "${options}")
endforeach()

foreach(level O1 O2 Os)
  add_executable(buckram-${level} EXCLUDE_FROM_ALL
                 ${kernels} ${PROJECT_SOURCE_DIR}/host/tools/cli/main.c)
  set_target_properties(buckram-${level} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                        EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(buckram-${level} PRIVATE -${level} -w)
  target_include_directories(buckram-${level} SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  target_link_libraries(buckram-${level} PRIVATE buckram_commands)
  add_custom_target(check-${level} VERBATIM COMMAND
    ${CMAKE_CURRENT_SOURCE_DIR}/check_digests.sh $<TARGET_FILE:buckram-${level}>)
endforeach()

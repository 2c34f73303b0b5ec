# The package loads one library through ctypes, so a wheel suits every CPython and needs no Python
# to build. It is linked from the objects of the other libraries, and compiles nothing twice.
add_library(buckram_python MODULE hooks.c warm_start.c $<TARGET_OBJECTS:buckram_base>
  $<TARGET_OBJECTS:buckram_objects>
  $<TARGET_OBJECTS:buckram_io_objects> $<TARGET_OBJECTS:buckram_sim_objects>)
target_link_libraries(buckram_python PRIVATE PkgConfig::BUCKRAM_HWLOC PkgConfig::BUCKRAM_JANSSON
  PkgConfig::BUCKRAM_XXHASH Threads::Threads m ${buckram_system_libraries})
buckram_export(buckram_python ${buckram_headers} ${CMAKE_CURRENT_SOURCE_DIR}/hooks.h)
# Its calls stay within it, even in a program that links another version of libbuckram.
target_link_options(buckram_python PRIVATE
  $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic> "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")

# With this build folder on PYTHONPATH, `import buckram` runs the sources as they are now.
set(staged ${CMAKE_CURRENT_BINARY_DIR}/buckram)
set_target_properties(buckram_python PROPERTIES
                      OUTPUT_NAME buckram-python LIBRARY_OUTPUT_DIRECTORY ${staged})
file(MAKE_DIRECTORY ${staged})
file(GLOB modules CONFIGURE_DEPENDS buckram/*.py buckram/py.typed)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${staged}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

if(BUCKRAM_PROGRAM)
  file(MAKE_DIRECTORY ${staged}/bin)
  set(program buckram${CMAKE_EXECUTABLE_SUFFIX})
  file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program} ${staged}/bin/${program} SYMBOLIC
       RESULT ignored)
endif()

if(SKBUILD)
  install(TARGETS buckram_python LIBRARY DESTINATION buckram COMPONENT python)
  install(TARGETS buckram_cli RUNTIME DESTINATION buckram/bin COMPONENT python)
  if(BUCKRAM_BUNDLED_LIBRARIES)
    install(FILES ${BUCKRAM_BUNDLED_LIBRARIES} DESTINATION buckram/lib COMPONENT python)
    set_target_properties(buckram_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
    set_target_properties(buckram_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  endif()
  # A folder with the licence of each library that is copied or linked into the wheel.
  if(BUCKRAM_BUNDLED_LICENSES)
    install(DIRECTORY ${BUCKRAM_BUNDLED_LICENSES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses
            COMPONENT python)
  endif()
endif()

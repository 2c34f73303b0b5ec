# What `cmake --install` gives, in the components libraries, development and program.
include(CMakePackageConfigHelpers)

set(libraries buckram buckram_io)
if(BUCKRAM_SIM)
  list(APPEND libraries buckram_sim)
  # It finds libbuckram beside itself, wherever the two are moved.
  set_property(TARGET buckram_sim APPEND PROPERTY INSTALL_RPATH ${buckram_own_folder})
endif()
list(TRANSFORM libraries APPEND _static OUTPUT_VARIABLE archives)

install(TARGETS ${libraries} ${archives} EXPORT buckram-targets
        LIBRARY COMPONENT libraries NAMELINK_COMPONENT development
        RUNTIME COMPONENT libraries
        ARCHIVE COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY host/include/buckram TYPE INCLUDE COMPONENT development)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/buckram RENAME copyright
        COMPONENT development)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/buckram)
install(EXPORT buckram-targets NAMESPACE buckram:: DESTINATION ${package_folder}
        COMPONENT development)
write_basic_package_version_file(package/buckram-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/buckram-config.cmake ${PROJECT_BINARY_DIR}/package/buckram-config-version.cmake
        DESTINATION ${package_folder} COMPONENT development)

# The paths are relative to the file, so that the installation can move. PRIVATE is a list of flags
# and not of packages: hwloc's own file would ask a static link for libudev's development files.
function(buckram_pkg_config name description)
  cmake_parse_arguments(PC "" "REQUIRES" "PRIVATE" ${ARGN})
  list(JOIN PC_PRIVATE " " PC_PRIVATE)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
             BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE libraries_to_headers)
  configure_file(cmake/buckram.pc.in package/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endfunction()

list(TRANSFORM buckram_system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
buckram_pkg_config(buckram "${PROJECT_DESCRIPTION}"
                   PRIVATE ${BUCKRAM_HWLOC_LDFLAGS} -pthread -lm ${system_flags})
buckram_pkg_config(buckram-io "Mesh files for Buckram" PRIVATE -lm ${system_flags})
if(BUCKRAM_SIM)
  buckram_pkg_config(buckram-sim "Cloth and rods without intersections"
                     REQUIRES "buckram = ${PROJECT_VERSION}"
                     PRIVATE -lbuckram-io ${BUCKRAM_JANSSON_LDFLAGS} ${BUCKRAM_XXHASH_LDFLAGS} -lm)
endif()

if(BUCKRAM_PROGRAM)
  install(TARGETS buckram_cli COMPONENT program)
endif()
# The manual is the program's own help, so it needs a program that runs here.
if(BUCKRAM_PROGRAM AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT buckram.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:buckram_cli> -DVERSION=${PROJECT_VERSION}
            -DOUTPUT=buckram.1 -P ${CMAKE_CURRENT_LIST_DIR}/manual.cmake
    DEPENDS buckram_cli $<TARGET_NAME_IF_EXISTS:buckram_viewer> cmake/manual.cmake cmake/buckram.1.in
    VERBATIM)
  add_custom_target(buckram_manual ALL DEPENDS buckram.1)
  install(FILES ${PROJECT_BINARY_DIR}/buckram.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
          COMPONENT program)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
endif()

# `pip install` cannot install system packages. Where Debian or Ubuntu lacks one that the build needs,
# this unpacks them in the build folder, and the wheel takes the libraries along.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(installed QUIET hwloc>=2.1 jansson libxxhash)
endif()
find_path(OPENCL_INCLUDE_DIR CL/cl.h)
find_program(BUCKRAM_APT apt-get)
if((installed_FOUND AND OPENCL_INCLUDE_DIR) OR NOT BUCKRAM_APT OR CMAKE_CROSSCOMPILING)
  return()
endif()

message(STATUS "Fetching hwloc, Jansson, xxHash and OpenCL's headers with apt, for this build only")
set(unpacked ${PROJECT_BINARY_DIR}/unpacked)
execute_process(
  COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/apt-fetch.sh ${unpacked} binary opencl-c-headers
          libhwloc15 libhwloc-dev libjansson4 libjansson-dev libxxhash0 libxxhash-dev
  COMMAND_ERROR_IS_FATAL ANY)
set(OPENCL_INCLUDE_DIR ${unpacked}/usr/include CACHE PATH "" FORCE)
set(BUCKRAM_BUNDLED_LICENSES ${unpacked}/licenses)

function(buckram_bundle name version)
  # An installed symbolic link would not bring its file.
  set(library ${unpacked}/lib${name}.so.${version})
  file(REAL_PATH ${unpacked}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lib${name}.so.${version} file)
  file(COPY_FILE ${file} ${library})
  configure_file(${unpacked}/usr/share/doc/lib${name}${version}/copyright
                 ${BUCKRAM_BUNDLED_LICENSES}/${name}.txt COPYONLY)
  set(BUCKRAM_BUNDLED_LIBRARIES ${BUCKRAM_BUNDLED_LIBRARIES} ${library} PARENT_SCOPE)

  string(TOUPPER ${name} NAME)
  set(target PkgConfig::BUCKRAM_${NAME})
  add_library(${target} INTERFACE IMPORTED)
  target_link_libraries(${target} INTERFACE ${library})
  target_include_directories(${target} INTERFACE
    ${unpacked}/usr/include ${unpacked}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
endfunction()

buckram_bundle(hwloc 15)
buckram_bundle(jansson 4)
buckram_bundle(xxhash 0)

# buckram_library(TARGET NAME FILE) makes libFILE from the object library TARGET_objects, twice:
# TARGET is shared and TARGET_static is not. Clients call them buckram::NAME and
# buckram::NAME_static, in a build tree and in an installed package alike.
#
# The shared one exports host/include/buckram/NAME.h. The core has all the other headers too.
file(GLOB buckram_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/host/include/buckram/*.h)

function(buckram_library target name file)
  add_library(${target} SHARED $<TARGET_OBJECTS:${target}_objects> $<TARGET_OBJECTS:buckram_base>)
  add_library(${target}_static STATIC $<TARGET_OBJECTS:${target}_objects> $<TARGET_OBJECTS:buckram_base>)
  set_target_properties(${target} PROPERTIES
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  set(headers ${buckram_headers})
  if(name STREQUAL buckram)
    list(FILTER headers EXCLUDE REGEX "/(io|sim)\\.h$")
  else()
    list(FILTER headers INCLUDE REGEX "/${name}\\.h$")
  endif()
  buckram_export(${target} ${headers})
  foreach(kind "" _static)
    add_library(buckram::${name}${kind} ALIAS ${target}${kind})
    set_target_properties(${target}${kind} PROPERTIES
                          OUTPUT_NAME ${file} EXPORT_NAME ${name}${kind})
    target_link_libraries(${target}${kind} PRIVATE ${buckram_system_libraries})
    target_include_directories(${target}${kind} PUBLIC
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>)
  endforeach()
endfunction()

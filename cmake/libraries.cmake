# buckram_library(TARGET NAME FILE) makes libFILE from the object library TARGET_objects, twice:
# TARGET is shared and TARGET_static is not. Clients call them buckram::NAME and
# buckram::NAME_static, in a build tree and in an installed package alike.
function(buckram_library target name file)
  add_library(${target} SHARED $<TARGET_OBJECTS:${target}_objects> $<TARGET_OBJECTS:buckram_base>)
  add_library(${target}_static STATIC $<TARGET_OBJECTS:${target}_objects> $<TARGET_OBJECTS:buckram_base>)
  set_target_properties(${target} PROPERTIES
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  foreach(kind "" _static)
    add_library(buckram::${name}${kind} ALIAS ${target}${kind})
    set_target_properties(${target}${kind} PROPERTIES
                          OUTPUT_NAME ${file} EXPORT_NAME ${name}${kind})
    target_include_directories(${target}${kind} PUBLIC
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>)
  endforeach()
endfunction()

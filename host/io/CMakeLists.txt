add_library(buckram_io_objects OBJECT
  array.c constraints.c error.c folder.c frame.c lists.c mesh.c mesh_file.c number.c obj.c
  output_file.c pairs.c ply_header.c ply_read.c ply_write.c polygon.c queries.c step.c table.c
  text.c)
target_include_directories(buckram_io_objects PRIVATE ${PROJECT_SOURCE_DIR}/host/include)

add_library(buckram_io SHARED $<TARGET_OBJECTS:buckram_io_objects>)
add_library(buckram_io_static STATIC $<TARGET_OBJECTS:buckram_io_objects>)
set_target_properties(buckram_io PROPERTIES
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
foreach(target buckram_io buckram_io_static)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME buckram-io)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${target} PRIVATE m)
endforeach()

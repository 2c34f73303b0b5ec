add_library(buckram_io_objects OBJECT
  array.c constraints.c error.c folder.c frame.c lists.c mesh.c mesh_file.c number.c obj.c
  output_file.c pairs.c ply_header.c ply_read.c ply_write.c polygon.c queries.c step.c table.c
  text.c)
target_include_directories(buckram_io_objects PRIVATE ${PROJECT_SOURCE_DIR}/host/include)

buckram_library(buckram_io io buckram-io)
foreach(target buckram_io buckram_io_static)
  target_link_libraries(${target} PRIVATE m)
endforeach()

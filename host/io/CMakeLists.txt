add_library(buckram_io_objects OBJECT
  columns.c constraints.c convert.c digits.c distances.c folder.c frame.c frames.c
  gltf.c gltf_json.c gltf_layout.c lists.c look.c mtl.c point_cache.c
  mesh.c mesh_file.c mesh_output.c number.c obj.c obj_normals.c obj_rewrite.c obj_walk.c off.c
  output_file.c output_place.c output_text.c pairs.c path.c ply_header.c ply_read.c ply_write.c
  point_text.c polygon.c queries.c sequence.c step.c step_view.c stl.c stl_weld.c table.c tangles.c
  text.c text_file.c unicode.c vtp.c xml.c)

buckram_library(buckram_io io buckram-io)
foreach(target buckram_io buckram_io_static)
  target_link_libraries(${target} PRIVATE m)
endforeach()

file(GLOB scene_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/scenes/*.json)
add_custom_command(
  OUTPUT examples.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/data/scenes -DOUTPUT=examples.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_scenes.cmake
  DEPENDS ${scene_files} embed_scenes.cmake
  VERBATIM)

add_library(buckram_sim_objects OBJECT
  checkpoint.c create.c examples.c examples.inc fingerprint.c simulation.c start_check.c stepper.c
  stepper_state.c
  methods/guaranteed_springs.c methods/implicit.c methods/primitives.c methods/qp_collide.c
  methods/segments.c methods/tracker.c methods/volino.c
  model/material.c model/motion.c
  physics/body.c physics/contact_state.c physics/contacts.c physics/corrections.c physics/crush.c
  physics/dents.c physics/elements.c physics/closest.c physics/factor.c physics/forces.c
  physics/graph.c physics/groups.c physics/hull.c physics/islands.c physics/layers.c
  physics/momentum.c physics/newton.c physics/pattern.c
  physics/probes.c physics/product.c physics/proxies.c physics/rigid_objects.c
  physics/solve.c physics/tangles.c physics/welds.c
  physics/world.c physics/wrenches.c
  scene/document.c scene/geometry.c scene/lathe.c scene/meshes.c scene/node.c scene/object.c
  scene/pattern.c scene/rig.c scene/scene.c scene/seams.c scene/selection.c scene/shapes.c
  scene/weave.c)
target_include_directories(buckram_sim_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(buckram_sim_objects PRIVATE
  PkgConfig::BUCKRAM_JANSSON PkgConfig::BUCKRAM_XXHASH)

buckram_library(buckram_sim sim buckram-sim)
target_link_libraries(buckram_sim PUBLIC buckram)
target_link_libraries(buckram_sim_static PUBLIC buckram_static)
# libbuckram-io does not export its helpers for messages and folders, so this holds a hidden copy.
target_link_options(buckram_sim PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
foreach(target buckram_sim buckram_sim_static)
  target_link_libraries(${target} PRIVATE
    buckram_io_static PkgConfig::BUCKRAM_JANSSON PkgConfig::BUCKRAM_XXHASH m)
endforeach()

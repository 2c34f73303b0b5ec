buckram_module(nearest)
target_sources(buckram_objects PRIVATE
  query/nearest/batches.c query/nearest/objects.c query/nearest/proximity.c
  query/nearest/still_mesh.c)

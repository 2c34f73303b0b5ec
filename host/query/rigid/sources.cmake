buckram_module(rigid)
target_sources(buckram_objects PRIVATE
  query/rigid/detect_rigid.c query/rigid/moves.c query/rigid/objects.c query/rigid/pieces.c)

target_sources(buckram_objects PRIVATE
  query/dent/bodies.c query/dent/demands.c query/dent/dent.c query/dent/lattice.c
  query/dent/patches.c query/dent/yield.c)

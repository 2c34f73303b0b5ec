buckram_module(convex)
target_sources(buckram_objects PRIVATE query/convex/convex.c)

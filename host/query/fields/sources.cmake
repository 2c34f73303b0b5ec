target_sources(buckram_objects PRIVATE query/fields/bake.c query/fields/field.c)

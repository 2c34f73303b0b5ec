buckram_test(scenes SOURCES test_generate.c test_geometry.c crossings.c LIBRARIES buckram_generators)

buckram_test(nearest
             SOURCES plain.c solids.c test_closest.c test_fields.c test_objects.c
                     test_proximity.c test_rays.c
             LIBRARIES test_support buckram_oracle)

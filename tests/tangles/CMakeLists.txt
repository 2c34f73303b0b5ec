buckram_test(tangles
             SOURCES calls.c common_points.c test_curves.c test_fit.c test_intersect.c
                     test_untangle.c ../nearest/solids.c
             LIBRARIES test_support buckram_oracle)

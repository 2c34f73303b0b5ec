pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)

# Neither of these links the library, so that they cannot share its mistakes.
add_library(buckram_oracle STATIC distance.c oracle.c polynomial.c query.c roots.c)
target_link_libraries(buckram_oracle PRIVATE PkgConfig::GMP m)

add_library(buckram_judge STATIC encounter.c estimate.c generate.c judge.c tally.c)
target_link_libraries(buckram_judge PUBLIC buckram_oracle m)

buckram_test(oracle SOURCES recorded.c test_judge.c test_oracle.c LIBRARIES buckram_judge)

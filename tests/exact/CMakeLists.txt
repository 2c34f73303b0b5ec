pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)

# Neither of these links the library, so that they cannot share its mistakes.
add_library(buckram_oracle STATIC distance.c oracle.c polynomial.c query.c roots.c)
target_link_libraries(buckram_oracle PUBLIC PkgConfig::GMP PRIVATE m)

add_library(buckram_judge STATIC encounter.c estimate.c generate.c judge.c tally.c)
target_link_libraries(buckram_judge PUBLIC buckram_oracle m)

buckram_test(oracle SOURCES recorded.c test_judge.c test_oracle.c LIBRARIES buckram_judge)

add_library(buckram_checker STATIC checker.c)
target_link_libraries(buckram_checker PUBLIC buckram_judge buckram_static)

buckram_test(exact SOURCES contexts.c recorded.c test_ccd.c test_thesis.c
             LIBRARIES buckram_checker)

add_executable(fuzz-ccd fuzz_ccd.c)
set_target_properties(fuzz-ccd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(fuzz-ccd PRIVATE buckram_checker)

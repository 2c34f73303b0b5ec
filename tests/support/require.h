#ifndef BUCKRAM_TESTS_SUPPORT_REQUIRE_H
#define BUCKRAM_TESTS_SUPPORT_REQUIRE_H

#include <criterion/criterion.h>

/// cr_assert without the cost of reporting each success.
#define REQUIRE(condition, ...) \
    do { \
        if (!(condition)) cr_assert_fail(__VA_ARGS__); \
    } while (0)

#endif

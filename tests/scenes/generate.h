#ifndef BUCKRAM_TESTS_SCENES_GENERATE_H
#define BUCKRAM_TESTS_SCENES_GENERATE_H

#include "host/tools/generators/scenes.h"

#include <criterion/criterion.h>

/// The step, or a failed test.
static inline bk_generated_step generate(const char *name, size_t triangles) {
    bk_generated_step step;
    bk_error error = {0};
    cr_assert_eq(bk_step_generate(name, triangles, &step, &error), BK_OK, "%s", error.message);
    return step;
}

#endif

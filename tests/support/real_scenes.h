/// Steps of real simulations. They lie outside the repository, and a test skips without them.
#ifndef BUCKRAM_TESTS_SUPPORT_REAL_SCENES_H
#define BUCKRAM_TESTS_SUPPORT_REAL_SCENES_H

#include "steps.h"

const char *real_scene_path(const char *scene, const char *file);

test_mesh *read_real_scene(const char *scene);

/// With a tenth of the median edge, and friction 0.3.
void expect_resolved_with_thickness(bk_context *context, const char *name);

#endif

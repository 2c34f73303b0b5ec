/// What the tests of the physics read off a simulation.
#ifndef BUCKRAM_TESTS_PHYSICS_MEASURE_H
#define BUCKRAM_TESTS_PHYSICS_MEASURE_H

#include "host/system/system.h"
#include "tests/scenes/crossings.h"
#include "tests/sim/scenes.h"

#include <math.h>

#define GRAVITY 9.81
#define FLOOR "{'kind':'obstacle','shape':{'type':'plane','size':[9,9],'grid':[10,10]}"

/// For long runs through code that shorter tests reach too.
#define SKIP_UNDER_SANITIZER() \
    if (UNDER_SANITIZER) cr_skip_test("too long under a sanitizer")

BK_PRINTF(1, 2) bk_sim *open_scene_of(const char *format, ...);

/// Of the free vertices.
double top_speed(const bk_sim *sim);
double lowest(const bk_sim *sim);
double mean_place(const bk_sim *sim, size_t object, int axis);

/// The greatest of any edge, from its length in `rest`, which stands at frame 0.
double most_strain(const bk_sim *sim, const bk_sim *rest);

/// Sides of triangles that pass through a triangle, unless both are prescribed.
size_t crossings_of(const bk_sim *sim);

#endif

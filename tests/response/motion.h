/// Loose cloth under gravity, step after step, in metres and seconds.
#ifndef BUCKRAM_TESTS_RESPONSE_MOTION_H
#define BUCKRAM_TESTS_RESPONSE_MOTION_H

#include "tests/support/steps.h"

#define STEP_SECONDS (1.0 / 60)
#define GRAVITY 9.81

static const vector still = {0, 0, 0}, downwards = {0, 0, -GRAVITY};

/// Gravity as seen from a slope that falls along x.
vector down_slope(double tangent);

/// The mesh holds the next step. Its velocities are the library's if it wants them, and otherwise
/// the last step's motion.
typedef struct simulation {
    test_mesh *mesh;
    bk_scene *scene;
    vector gravity;
    outcome last;
    size_t sweeps;
    double most_energy_gain; ///< In one call, as a share of the energy that went in.
} simulation;

/// The mesh's own step gives the first velocities.
simulation simulation_of(bk_context *context, test_mesh *mesh, vector gravity);

/// No step may be pinched or need the fail-safe.
void simulate(simulation *run, int steps);

/// Unit squares of four vertices each, a little out of line and `spacing` apart, and then a floor.
test_mesh *stack_on_floor(uint32_t layers, double spacing, double thickness);

enum { PATCH_VERTICES = 16 };

/// A patch at rest at its thickness, or barely above, and then a floor of many triangles.
test_mesh *patch_on_floor(double thickness, double friction);

/// From the mesh's start.
const vector *motions_to(const test_mesh *mesh, const vector *positions);

vector momentum(const test_mesh *mesh, const vector *velocities);
double kinetic_energy(const test_mesh *mesh, const vector *velocities);

vector centre_of(const vector *points, vertex_range range);
double distance(vector a, vector b);
double largest_distance(const vector *a, const vector *b, size_t count);

#endif

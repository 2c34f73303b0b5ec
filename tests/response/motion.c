#include "motion.h"

vector down_slope(double tangent) {
    return vector_scale(GRAVITY / hypot(1, tangent), xyz(tangent, 0, -1));
}

simulation simulation_of(bk_context *context, test_mesh *mesh, vector gravity) {
    mesh->response.duration = STEP_SECONDS;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (!mesh->is_prescribed[v])
            mesh->end[v] = vector_step(mesh->end[v], STEP_SECONDS * STEP_SECONDS, gravity);
    if (mesh->scalar == BK_FLOAT) mesh_round_to_float(mesh);
    return (simulation){.mesh = mesh, .scene = open_scene(context, mesh), .gravity = gravity};
}

void simulate(simulation *run, int steps) {
    test_mesh *mesh = run->mesh;
    const vector fall = vector_scale(STEP_SECONDS * STEP_SECONDS, run->gravity);
    for (int step = 0; step < steps; step++) {
        const outcome *last = &run->last;
        run->last = resolve_in(run->scene, mesh, 0);
        cr_assert_eq(last->status, BK_OK, "step %d is pinched", step);
        cr_assert_neq(last->ending, BK_ENDED_BY_FAIL_SAFE, "step %d needs the fail-safe", step);
        run->sweeps += last->counts[BK_COUNT_SWEEPS];
        const double energy =
            last->velocities ? kinetic_energy(mesh, last->velocities) * STEP_SECONDS * STEP_SECONDS
                             : kinetic_energy(mesh, motions_to(mesh, last->positions));
        run->most_energy_gain = fmax(
            run->most_energy_gain, energy / kinetic_energy(mesh, motions_to(mesh, mesh->end)) - 1);
        advance(mesh, last->positions, fall);
        for (size_t v = 0; last->velocities && v < mesh->vertex_count; v++)
            if (!mesh->is_prescribed[v])
                mesh->end[v] = vector_step(vector_add(mesh->start[v], fall), STEP_SECONDS,
                                           last->velocities[v]);
        if (mesh->scalar == BK_FLOAT) mesh_round_to_float(mesh);
    }
}

test_mesh *stack_on_floor(uint32_t layers, double spacing, double thickness) {
    random_stream random = random_open(32, 0);
    test_mesh *mesh = mesh_create(4 * ((size_t)layers + 1));
    for (uint32_t layer = 1; layer <= layers; layer++) {
        const vector shift = vector_scale(0.02, random_vector(&random, 40));
        mesh_add_square(mesh, 1, xyz(shift.x, shift.y, spacing * layer), 1, still);
    }
    mesh_add_floor(mesh, 1, still);
    mesh->response.thickness = thickness;
    return mesh;
}

test_mesh *patch_on_floor(double thickness, double friction) {
    test_mesh *mesh = mesh_create(PATCH_VERTICES + 17 * 17);
    mesh_add_square(mesh, 3, xyz(-1.93, 0.11, fmax(thickness, 1e-4)), 0.7, still);
    mesh_add_floor(mesh, 16, still);
    mesh->response = (bk_resolve_options){.thickness = thickness, .friction = friction};
    return mesh;
}

const vector *motions_to(const test_mesh *mesh, const vector *positions) {
    vector *motions = test_allocate(mesh->vertex_count, sizeof *motions);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        motions[v] = vector_subtract(positions[v], mesh->start[v]);
    return motions;
}

vector momentum(const test_mesh *mesh, const vector *velocities) {
    vector sum = still;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        sum = vector_step(sum, mesh_mass(mesh, v), velocities[v]);
    return sum;
}

double kinetic_energy(const test_mesh *mesh, const vector *velocities) {
    double sum = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        sum += mesh_mass(mesh, v) * vector_dot(velocities[v], velocities[v]);
    return sum / 2;
}

vector centre_of(const vector *points, vertex_range range) {
    vector sum = still;
    for (uint32_t v = range.first; v < range.end; v++) sum = vector_add(sum, points[v]);
    return vector_scale(1.0 / (range.end - range.first), sum);
}

double distance(vector a, vector b) {
    return vector_length(vector_subtract(a, b));
}

double largest_distance(const vector *a, const vector *b, size_t count) {
    double largest = 0;
    for (size_t v = 0; v < count; v++) largest = fmax(largest, distance(a[v], b[v]));
    return largest;
}

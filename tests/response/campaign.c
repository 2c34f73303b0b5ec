#include "campaign.h"

#include "exact_check.h"
#include "motion.h"
#include "tests/support/samples.h"

typedef enum prescription { NOTHING, PINS, OBSTACLE, WAY_OUT } prescription;

static test_mesh *random_mesh(random_stream *random) {
    const double violence = 0.1 + 0.4 * random_fraction(random, 20);
    switch (random_integer(random, 0, 3)) {
    case 0: return sample_pieces(random, 12, 20);
    case 1: return sample_soup(random, 10, 20);
    default: return sample_stack(random, 3, 2, violence);
    }
}

static void prescribe_pins(test_mesh *mesh, random_stream *random) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->is_prescribed[v] = random_one_in(random, 8);
        if (mesh->is_prescribed[v]) mesh->end[v] = mesh->start[v];
    }
}

/// The prescribed vertices follow an affine map that stays invertible. If the free ones did too,
/// nothing would collide.
static void prescribe_affine_motion(test_mesh *mesh, random_stream *random) {
    vector rows[3];
    for (int k = 0; k < 3; k++) rows[k] = vector_scale(0.25, random_vector(random, 20));
    const vector shift = vector_scale(0.3, random_vector(random, 20));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (!mesh->is_prescribed[v]) continue;
        const vector x = mesh->start[v];
        mesh->end[v] =
            vector_add(vector_add(x, shift),
                       xyz(vector_dot(rows[0], x), vector_dot(rows[1], x), vector_dot(rows[2], x)));
    }
}

static test_mesh *random_step(random_stream *random, prescription prescribed) {
    test_mesh *mesh = random_mesh(random);
    const bool has_pins = prescribed == PINS || (prescribed == WAY_OUT && random_one_in(random, 2));
    if (has_pins) prescribe_pins(mesh, random);
    else if (prescribed != NOTHING)
        mesh_prescribe(mesh, (vertex_range){0, (uint32_t)mesh->vertex_count / 3});
    if (prescribed == WAY_OUT) prescribe_affine_motion(mesh, random);
    if (random_one_in(random, 2)) mesh_round_to_float(mesh);
    if (random_one_in(random, 2)) {
        double *masses = test_allocate(mesh->vertex_count, sizeof *masses);
        const int bits = random_one_in(random, 4) ? 10 : 4;
        for (size_t v = 0; v < mesh->vertex_count; v++)
            masses[v] = 0.3 * random_power(random, -bits, bits);
        mesh->options.masses = masses;
    }
    if (random_one_in(random, 3)) mesh->response.thickness = random_power(random, -9, -5);
    if (random_one_in(random, 3)) mesh->response.friction = random_fraction(random, 20);
    if (random_one_in(random, 4)) mesh->response.solver = BK_SOLVER_CONJUGATE_GRADIENTS;
    mesh->wants_velocities = random_one_in(random, 2);
    return mesh;
}

/// Even without a thickness, an impact leaves a gap, which is below a thousandth in these meshes.
static bool starts_too_close(bk_context *context, const test_mesh *mesh) {
    test_mesh *start = mesh_ending_at(mesh, mesh->start);
    start->thickness = fmax(mesh->response.thickness, 1e-3);
    return detect(context, start).pair_count > 0;
}

static void expect_conserved(const test_mesh *mesh, const vector *motions, bool may_gain_energy,
                             unsigned seed, const char *name) {
    const vector *given = motions_to(mesh, mesh->end);
    double size = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        size += mesh_mass(mesh, v) * vector_length(given[v]);
    const double tolerance = mesh->scalar == BK_FLOAT ? 1e-6 : 1e-12;
    const double change =
        vector_length(vector_subtract(momentum(mesh, motions), momentum(mesh, given))) / size;
    cr_expect_leq(change, tolerance, "seed %u: the %s change momentum by %g", seed, name, change);
    const double gain = kinetic_energy(mesh, motions) / kinetic_energy(mesh, given) - 1;
    cr_expect(may_gain_energy || gain <= tolerance, "seed %u: the %s gain %g in energy", seed, name,
              gain);
}

static void run_step(unsigned seed, campaign_tally *tally) {
    bk_context *context =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1});
    random_stream random = random_open(30, seed);
    const prescription kinds[] = {NOTHING, PINS, NOTHING, WAY_OUT, OBSTACLE};
    const prescription prescribed = kinds[seed % LENGTH(kinds)];
    const test_mesh *mesh = random_step(&random, prescribed);
    const outcome resolved = resolve_certified(context, mesh, 0);
    const size_t collisions = count_unreported_collisions(mesh, all_candidates(mesh), &resolved);
    cr_expect_eq(collisions, 0, "seed %u: %zu pairs collide unreported", seed, collisions);
    // Pins that stand still leave the start as a way out.
    if (prescribed != OBSTACLE) cr_expect_eq(resolved.status, BK_OK, "seed %u is pinched", seed);
    if (prescribed == NOTHING && resolved.counts[BK_COUNT_STAYED] == 0) {
        const bool is_pushed = starts_too_close(context, mesh);
        expect_conserved(mesh, motions_to(mesh, resolved.positions), is_pushed, seed, "positions");
        if (resolved.velocities)
            expect_conserved(mesh, resolved.velocities, is_pushed, seed, "velocities");
        tally->energy_checked += !is_pushed;
    }
    tally->steps++;
    tally->moved += resolved.ending != BK_ENDED_UNCHANGED;
    tally->prescribed += prescribed != NOTHING;
    tally->with_way_out += prescribed == PINS || prescribed == WAY_OUT;
    tally->by_fail_safe += resolved.ending == BK_ENDED_BY_FAIL_SAFE;
    tally->stayed += resolved.counts[BK_COUNT_STAYED] > 0;
    tally->pinched += resolved.status == BK_PINCHED;
    tally->rounds += resolved.counts[BK_COUNT_ROUNDS];
    tally->sweeps += resolved.counts[BK_COUNT_SWEEPS];
}

campaign_tally run_campaign(unsigned first, unsigned end) {
    campaign_tally tally = {0};
    for (unsigned seed = first; seed < end; seed++) {
        run_step(seed, &tally);
        release_all();
    }
    return tally;
}

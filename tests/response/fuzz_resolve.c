// The long run of the response's checks, with Criterion's options: --filter '*/violent*' picks
// one. BK_FIRST_SEED and BK_STEPS (default 0 and 10000) choose the violent steps.
#include "campaign.h"
#include "motion.h"
#include "tests/support/real_scenes.h"

#include <stdio.h>
#include <stdlib.h>

LIBRARY_SUITE(long_run);

static unsigned setting(const char *name, unsigned otherwise) {
    const char *text = getenv(name);
    if (!text) return otherwise;
    char *end = NULL;
    const unsigned long value = strtoul(text, &end, 10);
    cr_assert(end != text && *end == '\0' && value <= INT32_MAX, "%s is no count: %s", name, text);
    return (unsigned)value;
}

Test(long_run, violent_steps) {
    const unsigned first = setting("BK_FIRST_SEED", 0);
    const campaign_tally tally = run_campaign(first, first + setting("BK_STEPS", 10000));
    printf("%zu steps: %zu moved, %zu with prescribed vertices, %zu of those with a known way out\n"
           "%zu ended by the fail-safe, %zu with vertices that stayed, %zu pinched\n"
           "%zu had their energy checked; %zu rounds and %zu sweeps in all\n",
           tally.steps, tally.moved, tally.prescribed, tally.with_way_out, tally.by_fail_safe,
           tally.stayed, tally.pinched, tally.energy_checked, tally.rounds, tally.sweeps);
}

Test(long_run, cloth_ball_with_thickness_and_friction) {
    expect_resolved_with_thickness(open_context((bk_context_options){.backend = BK_BACKEND_CPU}),
                                   "cloth-ball");
}

static void print_sweeps(const char *name, const test_mesh *mesh, vector gravity) {
    enum { STEPS = 30 };
    printf("%-16s", name);
    for (int k = 0; k < 4; k++) {
        test_mesh *own = mesh_copy(mesh);
        own->response.solver = (bk_solver)(k / 2);
        own->response.flags = k % 2 ? BK_RESOLVE_WARM_START : 0;
        simulation run = simulation_of(open_backend(BK_BACKEND_CPU), own, gravity);
        simulate(&run, STEPS);
        run.sweeps = 0;
        simulate(&run, STEPS);
        printf(" %12.1f", (double)run.sweeps / STEPS);
    }
    printf("\n");
}

Test(long_run, sweeps_in_a_step) {
    printf("%-16s %12s %12s %12s %12s\n", "", "Jacobi cold", "Jacobi warm", "CG cold", "CG warm");
    print_sweeps("resting stack", stack_on_floor(52, 2e-4, 2e-4), downwards);
    print_sweeps("sticking patch", patch_on_floor(1e-3, 1.05 * 0.5), down_slope(0.5));
    print_sweeps("sliding patch", patch_on_floor(1e-3, 0.5 * 0.5), down_slope(0.5));
    print_sweeps("thin, sticking", patch_on_floor(0, 1.05 * 0.5), down_slope(0.5));
    print_sweeps("thin, sliding", patch_on_floor(0, 0.5 * 0.5), down_slope(0.5));
}

// Intersections, untangling and denting.
#include "case.h"

#include <buckram/dent.h>

/// Bounds the time that a faulty device can take.
enum { MOST_UNTANGLE_ROUNDS = 100 };

static void add_tangles(const bk_tangles *tangles, bk_outcome *outcome) {
    const size_t pairs = bk_tangles_count(tangles, BK_TANGLE_PAIRS),
                 curves = bk_tangles_count(tangles, BK_TANGLE_CURVES);
    bk_outcome_add_words(outcome, BK_STAGE_PAIRS, "pairs", bk_tangles_pairs(tangles), pairs, 2);
    bk_outcome_add_words(outcome, BK_STAGE_CCD, "kinds", bk_tangles_kinds(tangles), pairs, 1);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "segments", bk_tangles_segments(tangles), pairs,
                           6);
    bk_outcome_add_words(outcome, BK_STAGE_CCD, "curves", bk_tangles_curves(tangles), pairs, 1);
    bk_outcome_add_words(outcome, BK_STAGE_CCD, "curve_starts", bk_tangles_curve_starts(tangles),
                         curves ? curves + 1 : 0, 1);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "curve_points", bk_tangles_curve_points(tangles),
                           bk_tangles_count(tangles, BK_TANGLE_POINTS), 3);
}

bk_status bk_call_intersect(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_intersect_options options = {sizeof options, BK_INTERSECT_CURVES};
    BK_TRY(bk_intersect(run->scene, input->step.end, &options, &run->tangles, error));
    bk_run_clock_step(run);
    run->hits += bk_tangles_count(run->tangles, BK_TANGLE_PAIRS);
    add_tangles(run->tangles, &run->outcome);
    return BK_OK;
}

/// Room for the repaired positions, which become the outcome's first array. Its `data` is NULL if
/// memory runs out.
static bk_output add_positions(const bk_case *input, bk_run *run) {
    const size_t count = input->step.end.count;
    double *positions = bk_run_outputs(run, count * sizeof(double[3]));
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_RESPONSE, "positions", positions, count, 3);
    return bk_doubles_out(positions, count, 0);
}

bk_status bk_call_untangle(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_output untangled = add_positions(input, run);
    if (!untangled.data) return BK_NO_MEMORY(error, NULL);
    const bk_untangle_options options = {sizeof options, input->step.response.thickness,
                                         MOST_UNTANGLE_ROUNDS, BK_INTERSECT_CURVES,
                                         BK_UNTANGLE_SIDE_AUTO};
    const bk_status status =
        bk_untangle(run->scene, input->step.end, &options, untangled, &run->tangles, error);
    if (!bk_is_resolved(status)) return status;
    bk_run_clock_step(run);

    const bk_tangles *left = run->tangles;
    bk_outcome *outcome = &run->outcome;
    run->hits += bk_tangles_count(left, BK_TANGLE_FOUND);
    add_tangles(left, outcome);
    bk_outcome_add_words(outcome, BK_STAGE_RESPONSE, "touching", bk_tangles_touching(left),
                         bk_tangles_count(left, BK_TANGLE_TOUCHING), 1);
    for (unsigned what = 0; what <= BK_TANGLE_TOUCHING; what++)
        outcome->statistics[what] = bk_tangles_count(left, (bk_tangle_count)what);
    bk_outcome_add_statistics(outcome, BK_STAGE_RESPONSE, BK_TANGLE_TOUCHING + 1);
    return BK_OK;
}

bk_status bk_call_repair_frame(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_output repaired = add_positions(input, run);
    if (!repaired.data) return BK_NO_MEMORY(error, NULL);
    const bk_repair_options options = {
        .size = sizeof options, .previous = input->step.start, .previous_frame = input->step.start};
    const bk_status status =
        bk_repair_frame(run->scene, input->step.end, &options, repaired, &run->tangles, error);
    if (!bk_is_resolved(status)) return status;
    bk_run_clock_step(run);
    run->hits += bk_tangles_count(run->tangles, BK_TANGLE_MOVED);
    return BK_OK;
}

bk_status bk_call_dent(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_output dented = add_positions(input, run);
    if (!dented.data) return BK_NO_MEMORY(error, NULL);
    const bk_status status = bk_dent(run->scene, input->step.end, NULL, dented, error);
    if (!bk_is_resolved(status)) return status;
    bk_run_clock_step(run);

    const bk_result *result = bk_scene_result(run->scene);
    run->hits += bk_result_count(result, BK_COUNT_ZONES);
    bk_outcome_add_words(&run->outcome, BK_STAGE_RESPONSE, "pinched", bk_result_pinched(result),
                         bk_result_count(result, BK_COUNT_PINCHED), 1);
    bk_outcome_add_counts(&run->outcome, BK_STAGE_RESPONSE, result, BK_COUNT_PINCHED);
    return BK_OK;
}

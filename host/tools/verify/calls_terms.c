// Barrier and friction terms.
#include "case.h"

#include <buckram/contact.h>

#define DISTANCE 0.15
#define SLIP 0.2

static bk_status add_derivatives(const bk_case *input, bk_terms *terms, bk_run *run,
                                 bk_error *error) {
    bk_run_clock_step(run);
    const bk_hessian_kind kind = BK_HESSIAN_PROJECTED;
    const size_t count = input->step.start.count;
    double *gradient = bk_run_outputs(run, 6 * count * sizeof(double));
    if (!gradient) return BK_NO_MEMORY(error, NULL);
    double *product = gradient + 3 * count;
    BK_TRY(bk_terms_gradient(terms, bk_doubles_out(gradient, count, 0), error));
    bk_run_clock_step(run);
    BK_TRY(bk_terms_hessian_times(terms, kind, input->step.end, bk_doubles_out(product, count, 0),
                                  error));
    bk_run_clock_step(run);
    bk_block_matrix hessian;
    BK_TRY(bk_terms_hessian(terms, kind, &hessian, error));

    const bk_terms_info *info = bk_terms_describe(terms);
    bk_outcome *outcome = &run->outcome;
    run->hits += info->pair_count;
    bk_outcome_add_doubles(outcome, BK_STAGE_RESPONSE, "energy", &info->energy, 1, 1);
    bk_outcome_add_doubles(outcome, BK_STAGE_RESPONSE, "gradient", gradient, count, 3);
    bk_outcome_add_words(outcome, BK_STAGE_RESPONSE, "starts", hessian.starts, count + 1, 1);
    bk_outcome_add_words(outcome, BK_STAGE_RESPONSE, "columns", hessian.columns,
                         hessian.block_count, 1);
    bk_outcome_add_doubles(outcome, BK_STAGE_RESPONSE, "blocks", hessian.blocks,
                           hessian.block_count, 9);
    bk_outcome_add_doubles(outcome, BK_STAGE_RESPONSE, "product", product, count, 3);
    return BK_OK;
}

bk_status bk_call_barrier(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_barrier_options options = {.size = sizeof options,
                                        .thickness = input->step.response.thickness};
    bk_terms *terms = NULL;
    BK_TRY(bk_barrier(run->scene, input->step.start, DISTANCE, &options, &terms, error));
    return add_derivatives(input, terms, run, error);
}

bk_status bk_call_pair_hessians(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_barrier_options options = {.size = sizeof options, .start = input->step.end};
    bk_terms *terms = NULL;
    BK_TRY(bk_barrier(run->scene, input->step.start, DISTANCE / 2, &options, &terms, error));
    bk_run_clock_step(run);
    bk_pair_blocks found;
    BK_TRY(bk_terms_pair_hessians(terms, BK_HESSIAN_EXACT, &found, error));
    bk_run_clock_step(run);
    bk_outcome_add_words(&run->outcome, BK_STAGE_RESPONSE, "vertices", found.vertices, found.count,
                         4);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_RESPONSE, "blocks", found.blocks, found.count,
                           144);
    return BK_OK;
}

bk_status bk_call_friction(const bk_case *input, bk_run *run, bk_error *error) {
    const bk_friction_options options = {.size = sizeof options,
                                         .thickness = input->step.response.thickness,
                                         .friction = input->step.response.friction,
                                         .slip = SLIP};
    bk_terms *terms = NULL;
    BK_TRY(bk_friction(run->scene, input->step.start, input->step.end, DISTANCE, &options, &terms,
                       error));
    return add_derivatives(input, terms, run, error);
}

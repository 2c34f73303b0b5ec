// The public calls for barrier and friction terms.
#include "worlds.h"

/// After any failure but a refusal, a device may have left a stage undone that counts as reached.
static bk_status end_terms_call(bk_terms *terms, bk_error *error) {
    const bk_status status = bk_end_call(terms->scene, error);
    if (status != BK_OK && status != BK_ERROR_INPUT) bk_reset_terms(terms);
    return status;
}

static bk_status hand_over(bk_terms *made, bk_terms **terms, bk_error *error) {
    const bk_status status = end_terms_call(made, error);
    made->has_input = status == BK_OK;
    if (status == BK_OK) *terms = made;
    return status;
}

bk_status bk_barrier(bk_scene *scene, bk_view positions, double distance,
                     const bk_barrier_options *options, bk_terms **terms, bk_error *error) {
    if (!terms) return bk_refuse_null("terms", error);
    *terms = NULL;
    if (!scene) return bk_refuse_null("scene", error);
    if (scene->worlds)
        return bk_barrier_of_worlds(scene, positions, distance, options, terms, error);
    bk_begin_call(scene);
    do bk_run_barrier(&scene->barrier, positions, distance, options);
    while (bk_retry_call(scene));
    return hand_over(&scene->barrier, terms, error);
}

bk_status bk_friction(bk_scene *scene, bk_view start, bk_view end, double distance,
                      const bk_friction_options *options, bk_terms **terms, bk_error *error) {
    if (!terms) return bk_refuse_null("terms", error);
    *terms = NULL;
    if (!scene) return bk_refuse_null("scene", error);
    if (scene->worlds)
        return bk_friction_of_worlds(scene, start, end, distance, options, terms, error);
    bk_begin_call(scene);
    do bk_run_friction(&scene->friction, start, end, distance, options);
    while (bk_retry_call(scene));
    return hand_over(&scene->friction, terms, error);
}

const bk_terms_info *bk_terms_describe(const bk_terms *terms) {
    return terms ? &terms->info : NULL;
}

bk_status bk_terms_gradient(bk_terms *terms, bk_output gradient, bk_error *error) {
    if (!terms) return bk_refuse_null("terms", error);
    if (terms->scene->worlds) return bk_gradient_of_worlds(terms, gradient, error);
    bk_begin_call(terms->scene);
    do bk_run_gradient(terms, gradient);
    while (bk_retry_call(terms->scene));
    return end_terms_call(terms, error);
}

bk_status bk_terms_hessian(bk_terms *terms, bk_hessian_kind kind, bk_block_matrix *hessian,
                           bk_error *error) {
    if (!terms) return bk_refuse_null("terms", error);
    if (!hessian) return bk_refuse_null("hessian", error);
    bk_begin_call(terms->scene);
    do bk_run_hessian(terms, kind, hessian);
    while (bk_retry_call(terms->scene));
    return end_terms_call(terms, error);
}

bk_status bk_terms_hessian_times(bk_terms *terms, bk_hessian_kind kind, bk_view vector,
                                 bk_output product, bk_error *error) {
    if (!terms) return bk_refuse_null("terms", error);
    if (terms->scene->worlds) return bk_product_of_worlds(terms, kind, vector, product, error);
    bk_begin_call(terms->scene);
    do bk_run_hessian_product(terms, kind, vector, product);
    while (bk_retry_call(terms->scene));
    return end_terms_call(terms, error);
}

bk_status bk_terms_pair_hessians(bk_terms *terms, bk_hessian_kind kind, bk_pair_blocks *hessians,
                                 bk_error *error) {
    if (!terms) return bk_refuse_null("terms", error);
    if (!hessians) return bk_refuse_null("hessians", error);
    bk_begin_call(terms->scene);
    do bk_run_pair_hessians(terms, kind, hessians);
    while (bk_retry_call(terms->scene));
    return end_terms_call(terms, error);
}

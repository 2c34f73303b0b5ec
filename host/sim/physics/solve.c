// Preconditioned conjugate gradients. From the residual r = b - A dx and p = z = P^-1 r, it repeats
//
//     alpha = r . z / p . A p,    dx += alpha p,    r -= alpha A p,
//     z = P^-1 r,    p = z + (r . z / the previous r . z) p.
//
// Each island has its own alpha, and ends by itself. Dot products are summed by chunk, so no result
// depends on the threads.
#include "system.h"

/// Of the tolerance, for a slippery island. Nothing there damps what an error sets sliding.
#define SLIPPERY_SHARE 0.05
/// Stiff contacts hide an error in the common motion of rigid objects. So they get that share too,
/// and this one where they are alone, and take few iterations.
#define RIGID_SHARE 1e-4

/// One stage of an iteration within a chunk. Returns its part of a dot product.
typedef double chunk_stage(const bk_system *system, size_t chunk, double factor);

typedef struct {
    const bk_system *system;
    chunk_stage *stage;
} cg_job;

static void run_stage(void *data, size_t begin, size_t end) {
    const cg_job *job = data;
    for (size_t c = begin; c < end; c++) {
        const bk_island *island = bk_island_of_chunk(job->system, c);
        if (island->solve.is_running)
            job->system->sums[c] = job->stage(job->system, c, island->solve.factor);
    }
}

/// Runs a stage on the islands that are running, and leaves the dot product in each one's `sum`.
static void run_chunks(const bk_system *system, chunk_stage *stage) {
    bk_system_for_chunks(system, run_stage, &(cg_job){system, stage});
    for (uint32_t p = 0; p < system->body->component_count; p++) system->islands[p].solve.sum = 0;
    for (uint32_t c = 0; c < system->body->chunk_count; c++)
        bk_island_of_chunk(system, c)->solve.sum += system->sums[c];
}

static void multiply_couplings(const bk_couplings *list, uint32_t first, uint32_t end,
                               const bk_vec *in, bk_vec *out) {
    for (size_t k = 0; k < list->count; k++) {
        const bk_coupling *c = &list->items[k];
        bk_vec sum = bk_vec_scale(in[c->v[0]], c->weights[0]);
        for (int a = 1; a < 4; a++) sum = bk_vec_step(sum, in[c->v[a]], c->weights[a]);
        const bk_vec force = bk_coupling_force(c, sum);
        for (int a = 0; a < 4; a++)
            if (c->v[a] - first < end - first)
                out[c->v[a]] = bk_vec_step(out[c->v[a]], force, c->weights[a]);
    }
}

/// product = A direction
static double multiply(const bk_system *system, size_t chunk, double factor) {
    (void)factor;
    const uint32_t *bounds = &system->body->chunk_starts[chunk];
    const bk_vec *in = system->direction;
    bk_system_multiply_blocks(system, chunk, in, system->product);
    multiply_couplings(&system->couplings[chunk], bounds[0], bounds[1], in, system->product);
    double dot = 0;
    for (uint32_t v = bounds[0]; v < bounds[1]; v++) dot += bk_vec_dot(in[v], system->product[v]);
    return dot;
}

static bool is_translated(const bk_system *system, size_t component) {
    return system->is_floating[component] &&
           !system->islands[system->islands[component].root].is_settled;
}

/// Leaves the unit net force t of each floating component in `direction`.
static void begin_components(void *data, size_t begin, size_t end) {
    const bk_system *system = data;
    const uint32_t *starts = system->body->component_starts;
    for (size_t p = begin; p < end; p++) {
        bk_vec force = {0, 0, 0};
        for (uint32_t v = starts[p]; v < starts[p + 1]; v++) {
            system->solution[v] = (bk_vec){0, 0, 0};
            system->residual[v] = system->rhs[v];
            force = bk_vec_add(force, system->rhs[v]);
        }
        force = bk_vec_unit(force);
        for (uint32_t v = starts[p]; v < starts[p + 1]; v++) system->direction[v] = force;
        bk_island *own = &system->islands[p];
        own->solve.is_running = own->root == p && !own->is_settled;
    }
}

/// Starts each floating component from its best translation, t (t . b) / (t . A t). A solve that is
/// cut short would crease it, where this lets it fall exactly.
static void translate_components(void *data, size_t begin, size_t end) {
    const bk_system *system = data;
    const bk_body *body = system->body;
    for (size_t p = begin; p < end; p++) {
        if (!is_translated(system, p)) continue;
        const uint32_t first = body->component_starts[p], last = body->component_starts[p + 1] - 1;
        double force = 0, stiffness = 0;
        for (uint32_t c = body->chunks[first]; c <= body->chunks[last]; c++)
            stiffness += multiply(system, c, 0);
        for (uint32_t v = first; v <= last; v++)
            force += bk_vec_dot(system->direction[v], system->rhs[v]);
        const double distance = stiffness > 0 ? force / stiffness : 0;
        for (uint32_t v = first; v <= last; v++) {
            system->solution[v] = bk_vec_scale(system->direction[v], distance);
            system->residual[v] = bk_vec_step(system->rhs[v], system->product[v], -distance);
        }
    }
}

static double first_direction(const bk_system *system, size_t chunk, double factor) {
    (void)factor;
    return bk_system_precondition(system, (uint32_t)chunk, system->residual, system->direction);
}

static double advance_solution(const bk_system *system, size_t chunk, double factor) {
    const uint32_t *bounds = &system->body->chunk_starts[chunk];
    for (uint32_t v = bounds[0]; v < bounds[1]; v++) {
        system->solution[v] = bk_vec_step(system->solution[v], system->direction[v], factor);
        system->residual[v] = bk_vec_step(system->residual[v], system->product[v], -factor);
    }
    return bk_system_precondition(system, (uint32_t)chunk, system->residual,
                                  system->preconditioned);
}

static double next_direction(const bk_system *system, size_t chunk, double factor) {
    const uint32_t *bounds = &system->body->chunk_starts[chunk];
    for (uint32_t v = bounds[0]; v < bounds[1]; v++)
        system->direction[v] = bk_vec_step(system->preconditioned[v], system->direction[v], factor);
    return 0;
}

static void set_goal(bk_island *island, bk_tolerance tolerance) {
    const double error = island->solve.error = island->solve.sum;
    island->solve.enough =
        bk_max(bk_max(error * tolerance.share * tolerance.share,
                      island->first_error * tolerance.step_share * tolerance.step_share),
               island->mass * tolerance.speed * tolerance.speed);
    if (!island->has_elastic) island->solve.enough *= RIGID_SHARE * RIGID_SHARE;
    else if (island->is_slippery || island->has_rigid)
        island->solve.enough *= SLIPPERY_SHARE * SLIPPERY_SHARE;
    island->first_error = bk_max(island->first_error, error);
}

/// The next two take the last stage's sum, and return whether the island goes on.
static bool choose_step(bk_island *island) {
    if (island->solve.sum <= 0) return false;
    island->iterations++;
    island->solve.factor = island->solve.error / island->solve.sum;
    return true;
}

static bool choose_direction(bk_island *island) {
    if (!(island->solve.sum > island->solve.enough)) return false;
    island->solve.factor = island->solve.sum / island->solve.error;
    island->solve.error = island->solve.sum;
    return true;
}

/// Returns whether any island goes on.
static bool choose_for_each(const bk_system *system, bool (*choose)(bk_island *)) {
    bool is_running = false;
    for (uint32_t p = 0; p < system->body->component_count; p++) {
        bk_island *island = &system->islands[p];
        is_running |= island->solve.is_running = island->solve.is_running && choose(island);
    }
    return is_running;
}

uint32_t bk_system_solve(bk_system *system, bk_tolerance tolerance) {
    bk_context_parallel_for(system->context, system->body->component_count, 1, begin_components,
                            system);
    bk_context_parallel_for(system->context, system->body->component_count, 1, translate_components,
                            system);
    run_chunks(system, first_direction);
    for (uint32_t p = 0; p < system->body->component_count; p++)
        if (system->islands[p].solve.is_running) set_goal(&system->islands[p], tolerance);
    uint32_t iterations = 0;
    while (iterations < tolerance.most_iterations) {
        run_chunks(system, multiply);
        if (!choose_for_each(system, choose_step)) break;
        iterations++;
        run_chunks(system, advance_solution);
        if (!choose_for_each(system, choose_direction)) break;
        run_chunks(system, next_direction);
    }
    return iterations;
}

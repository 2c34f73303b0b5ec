// Preconditioned conjugate gradients. From the residual r = b - A dx and p = z = P^-1 r, it repeats
//
//     alpha = r . z / p . A p,    dx += alpha p,    r -= alpha A p,
//     z = P^-1 r,    p = z + (r . z / the previous r . z) p.
//
// Dot products are summed by chunk, so no result depends on the threads.
#include "system.h"

typedef struct {
    bk_system *system;
    const bk_vec *in;
    bk_vec *out;
    double factor;
} cg_job;

/// Runs a task on every chunk, and returns the sum of their dot products.
static double run_chunks(cg_job *job, bk_range_task *task) {
    bk_system *system = job->system;
    bk_context_parallel_for(system->context, system->body->chunk_count, 1, task, job);
    double sum = 0;
    for (uint32_t c = 0; c < system->body->chunk_count; c++) sum += system->sums[c];
    return sum;
}

static void multiply_blocks(const bk_system *system, uint32_t first, uint32_t end, const bk_vec *in,
                            bk_vec *out) {
    const uint32_t *columns = system->columns;
    const bk_mat *blocks = system->blocks;
    for (uint32_t row = first; row < end; row++) {
        const uint32_t diagonal = system->starts[row + 1] - 1;
        const bk_vec own = in[row];
        bk_vec sum = bk_mat_apply(&blocks[diagonal], own);
        uint32_t k = system->starts[row];
        for (; k < system->inner[row]; k++)
            sum = bk_vec_add(sum, bk_mat_apply(&blocks[k], in[columns[k]]));
        for (; k < diagonal; k++) {
            sum = bk_vec_add(sum, bk_mat_apply(&blocks[k], in[columns[k]]));
            out[columns[k]] = bk_vec_add(out[columns[k]], bk_mat_apply_transposed(&blocks[k], own));
        }
        out[row] = sum;
    }
}

static void multiply_couplings(const bk_couplings *list, uint32_t first, uint32_t end,
                               const bk_vec *in, bk_vec *out) {
    for (size_t k = 0; k < list->count; k++) {
        const bk_coupling *c = &list->items[k];
        bk_vec sum = bk_vec_scale(in[c->v[0]], c->weights[0]);
        for (int a = 1; a < 4; a++) sum = bk_vec_step(sum, in[c->v[a]], c->weights[a]);
        const bk_vec force = bk_vec_step(bk_vec_scale(sum, c->across), c->normal,
                                         c->along * bk_vec_dot(c->normal, sum));
        for (int a = 0; a < 4; a++)
            if (c->v[a] - first < end - first)
                out[c->v[a]] = bk_vec_step(out[c->v[a]], force, c->weights[a]);
    }
}

static void multiply(void *data, size_t begin, size_t end) {
    const cg_job *job = data;
    const bk_system *system = job->system;
    for (size_t c = begin; c < end; c++) {
        const uint32_t *bounds = &system->body->chunk_starts[c];
        multiply_blocks(system, bounds[0], bounds[1], job->in, job->out);
        multiply_couplings(&system->couplings[c], bounds[0], bounds[1], job->in, job->out);
        double dot = 0;
        for (uint32_t v = bounds[0]; v < bounds[1]; v++) dot += bk_vec_dot(job->in[v], job->out[v]);
        system->sums[c] = dot;
    }
}

double bk_system_multiply(bk_system *system, const bk_vec *in, bk_vec *out) {
    return run_chunks(&(cg_job){system, in, out, 0}, multiply);
}

/// Starts each floating component from its best translation, t (t . b) / (t . A t) along the unit
/// net force t. A solve that is cut short would crease it, where this lets it fall exactly.
static void translate_components(bk_system *system) {
    const bk_body *body = system->body;
    bool has_moved = false;
    for (uint32_t p = 0; p < body->component_count; p++) {
        bk_vec force = {0, 0, 0};
        for (uint32_t v = body->component_starts[p]; v < body->component_starts[p + 1]; v++)
            force = bk_vec_add(force, system->rhs[v]);
        const bk_vec direction = system->is_floating[p] ? bk_vec_unit(force) : (bk_vec){0, 0, 0};
        for (uint32_t v = body->component_starts[p]; v < body->component_starts[p + 1]; v++) {
            system->solution[v] = direction;
            system->residual[v] = system->rhs[v];
        }
        has_moved |= system->is_floating[p];
    }
    if (!has_moved) return;
    bk_system_multiply(system, system->solution, system->product);
    for (uint32_t p = 0; p < body->component_count; p++) {
        double force = 0, stiffness = 0;
        for (uint32_t v = body->component_starts[p]; v < body->component_starts[p + 1]; v++) {
            force += bk_vec_dot(system->solution[v], system->rhs[v]);
            stiffness += bk_vec_dot(system->solution[v], system->product[v]);
        }
        const double distance = stiffness > 0 ? force / stiffness : 0;
        for (uint32_t v = body->component_starts[p]; v < body->component_starts[p + 1]; v++) {
            system->solution[v] = bk_vec_scale(system->solution[v], distance);
            system->residual[v] = bk_vec_step(system->rhs[v], system->product[v], -distance);
        }
    }
}

static void first_direction(void *data, size_t begin, size_t end) {
    const bk_system *system = ((const cg_job *)data)->system;
    for (size_t c = begin; c < end; c++)
        system->sums[c] =
            bk_system_precondition(system, (uint32_t)c, system->residual, system->direction);
}

static void advance_solution(void *data, size_t begin, size_t end) {
    const cg_job *job = data;
    const bk_system *system = job->system;
    for (size_t c = begin; c < end; c++) {
        for (uint32_t v = system->body->chunk_starts[c]; v < system->body->chunk_starts[c + 1];
             v++) {
            system->solution[v] =
                bk_vec_step(system->solution[v], system->direction[v], job->factor);
            system->residual[v] =
                bk_vec_step(system->residual[v], system->product[v], -job->factor);
        }
        system->sums[c] =
            bk_system_precondition(system, (uint32_t)c, system->residual, system->preconditioned);
    }
}

static void next_direction(void *data, size_t begin, size_t end) {
    const cg_job *job = data;
    const bk_system *system = job->system;
    for (uint32_t v = system->body->chunk_starts[begin]; v < system->body->chunk_starts[end]; v++)
        system->direction[v] =
            bk_vec_step(system->preconditioned[v], system->direction[v], job->factor);
}

uint32_t bk_system_solve(bk_system *system, bk_tolerance tolerance) {
    cg_job job = {.system = system};
    translate_components(system);
    double error = system->initial_error = run_chunks(&job, first_direction);
    const double enough = bk_max(error * tolerance.share * tolerance.share, tolerance.floor);
    uint32_t iterations = 0;
    while (iterations < tolerance.most_iterations) {
        const double curvature = bk_system_multiply(system, system->direction, system->product);
        if (curvature <= 0) break;
        iterations++;
        job.factor = error / curvature;
        const double next = run_chunks(&job, advance_solution);
        if (!(next > enough)) break;
        job.factor = next / error;
        error = next;
        run_chunks(&job, next_direction);
    }
    return iterations;
}

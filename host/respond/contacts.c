// The list of contacts: adding to it, and forming its zones.
#include "response.h"

/// Keeps the corners of all contacts countable in 32 bits.
enum { MOST_CONTACTS = 1 << 29 };

/// What a round takes for one, with its hit.
enum { CONTACT_BYTES = 900 };

/// Rounds of a leg in which only real impacts are taken, and after which none waits any longer.
enum { EARLY_ROUNDS = 3, DEFERRING_ROUNDS = 40 };

/// So few impacts are not worth a search for shadows.
enum { FEW_HITS = 64 };

#define CONTACT_ARGUMENTS(job) \
    .paths = &job->step->paths, .spacings = &job->responder->topology->spacings, \
    .states = &job->step->states, .contacts = &job->responder->contacts.records, \
    .format = (job)->format, .first_contact = job->responder->contacts.count, .leg = job->leg

void bk_reserve_round(bk_resolution *job, size_t more) {
    bk_responder *r = job->responder;
    bk_workspace *workspace = &r->workspace;
    const size_t listed = r->contacts.count + more;
    job->most_contacts = BK_MAX(job->most_contacts, listed);
    if (listed > MOST_CONTACTS)
        bk_fail(&r->engine->error, BK_ERROR_MEMORY, "the step has more than %d contacts, the limit",
                MOST_CONTACTS);
    bk_check_machine(r->context, listed, CONTACT_BYTES, "contacts");
    bk_grow(workspace, &r->contacts.records, listed * sizeof(bk_contact),
            r->contacts.count * sizeof(bk_contact));
    bk_grow(workspace, &r->contacts.spare, listed * sizeof(bk_contact), 0);
    bk_groups_grow(r, &r->zones, listed);
    const size_t count = listed - r->contacts.retired,
                 vertices = BK_MIN(4 * count, r->topology->vertex_count);
    const size_t blocks = count / BK_BLOCK + 1,
                 slots = BK_MIN(4 * count, vertices * blocks + 4 * count / BK_SLOT_CORNERS);
    bk_groups_grow(r, &r->corners, 4 * count);
    bk_grow(workspace, &r->solver.rows, count * sizeof(bk_constraint), 0);
    bk_grow(workspace, &r->solver.details, count * sizeof(bk_row_details), 0);
    bk_grow(workspace, &r->solver.impulses, count * sizeof(bk_padded), 0);
    bk_grow(workspace, &r->solver.extrapolated, count * sizeof(bk_padded), 0);
    bk_grow(workspace, &r->solver.row_of, count * sizeof(uint32_t), 0);
    bk_grow(workspace, &r->solver.slot_starts, (vertices + 1) * sizeof(uint32_t), 0);
    bk_grow(workspace, &r->solver.slots, slots * sizeof(bk_padded), 0);
    bk_grow(workspace, &r->solver.slot_momenta, slots * sizeof(bk_padded), 0);
    bk_grow(workspace, &r->solver.slot_blocks, slots * sizeof(uint32_t), 0);
    bk_grow(workspace, &r->solver.block_progress, blocks * sizeof(bk_block_progress), 0);
    bk_grow(workspace, &r->terms,
            count * (r->mesh.has_heavy_vertices ? BK_BALANCE_WIDTH * sizeof(double)
                                                : sizeof(bk_padded)),
            0);
    bk_grow(workspace, &r->solver.corner_weights, 4 * count * sizeof(double), 0);
    bk_grow(workspace, &r->solver.zone_progress, vertices * sizeof(bk_zone_progress), 0);
    bk_grow(workspace, &r->solver.movers, vertices * sizeof(bk_mover), 0);
    bk_reserve(workspace, &r->solver.couplings, r->topology->vertex_count * sizeof(double));
    bk_reserve(workspace, &r->solver.corrections, r->topology->vertex_count * sizeof(bk_padded));
    bk_reserve(workspace, &r->contacts.notes, 2 * sizeof(uint32_t) * r->topology->vertex_count);
    bk_reserve(workspace, &r->contacts.nearest, bk_size_of_supports(r->topology));
    if (r->mesh.has_heavy_vertices || !r->mesh.has_wedges)
        bk_reserve(workspace, &r->solver.loads, r->topology->vertex_count * sizeof(uint32_t));
    bk_reserve(workspace, &r->solver.mover_of, r->topology->vertex_count * sizeof(uint32_t));
    if (r->topology->bodies.count) {
        bk_reserve(workspace, &r->solver.spins, r->topology->vertex_count * sizeof(bk_padded));
        bk_grow(workspace, &r->solver.slot_spins, slots * sizeof(bk_padded), 0);
        bk_grow(workspace, &r->solver.spin_momenta, slots * sizeof(bk_padded), 0);
    }
    if (job->can_squeeze)
        bk_grow(workspace, &r->solver.pressures, vertices * sizeof(bk_pressure), 0);
    if (job->options.solver != BK_SOLVER_CONJUGATE_GRADIENTS) return;
    bk_grow(workspace, &r->solver.residuals, count * sizeof(bk_padded), 0);
    bk_grow(workspace, &r->solver.directions, count * sizeof(bk_padded), 0);
}

size_t bk_size_of_supports(const bk_topology *topology) {
    return (size_t)topology->vertex_count * BK_SIDES * sizeof(uint32_t);
}

/// Only in bulk is the gain worth a round for the few crossings that turn out to be needed.
static void mark_supports(bk_resolution *job) {
    bk_responder *r = job->responder;
    bk_buffer *supports = &r->contacts.supports;
    job->has_supports = r->detector->hits.count > BK_LARGE_ZONE;
    if (!job->has_supports) return;
    const size_t size = bk_size_of_supports(r->topology);
    bk_reserve(&r->workspace, supports, size);
    bk_clear(r->engine, supports, 0, size);
    BK_LAUNCH(r->engine, mark_supports, r->detector->hits.count, .hits = &r->detector->hits.records,
              .paths = &r->step->paths, .supports = supports);
}

static void retire_shadowed(bk_responder *r, uint32_t new_count) {
    const size_t size = bk_size_of_supports(r->topology);
    bk_clear(r->engine, &r->contacts.nearest, 0, size);
#define SHADOW_ARGUMENTS \
    .contacts = &r->contacts.records, .paths = &r->step->paths, .nearest = &r->contacts.nearest, \
    .first_contact = r->contacts.count
    BK_LAUNCH(r->engine, cast_shadows, new_count, SHADOW_ARGUMENTS);
    BK_LAUNCH(r->engine, retire_shadowed, r->contacts.count + new_count, SHADOW_ARGUMENTS);
}

bool bk_add_hits(bk_resolution *job, uint32_t kind, bool is_first) {
    const bool separates_touching = kind == BK_IMPACT && is_first;
    bk_responder *r = job->responder;
    bk_hits *hits = &r->detector->hits;
    if (hits->count == 0) return false;
    bk_sort_hits(r->detector);
    bk_reserve_round(job, hits->count);
    if (kind == BK_NEAR_AT_START) mark_supports(job);
    bk_clear_counters(r->step, BK_COUNTER_OPEN, 1);
    if (separates_touching)
        BK_LAUNCH(r->engine, separate_vertices, r->topology->vertex_count + 1,
                  .parents = &r->parents);
    if (kind != BK_NEAR_AT_END)
        bk_clear(r->engine, &r->contacts.notes, 0,
                 2 * sizeof(uint32_t) * r->topology->vertex_count);
    BK_LAUNCH(r->engine, add_contacts, hits->count, CONTACT_ARGUMENTS(job),
              BK_SURFACE_ARGUMENTS(r->detector), .wedge_starts = &r->mesh.wedge_starts,
              .wedges = &r->mesh.wedges, .hits = &hits->records, .order = &hits->sorter.values,
              .counters = &r->step->counters, .supports = &r->contacts.supports,
              .has_supports = job->has_supports, .tangles = &r->tangles, .patches = &r->parents,
              .behind = r->topology->vertex_count, .wanted = &r->legs.wanted,
              .inverse_masses = bk_pushed_masses(r->topology), .notes = &r->contacts.notes,
              .kind = kind, .is_first = is_first);
    if (!bk_read_counters(r->step)[BK_COUNTER_OPEN]) return false;
    if (kind == BK_NEAR_AT_START)
        BK_LAUNCH(r->engine, drop_hidden_contacts, hits->count, .contacts = &r->contacts.records,
                  .paths = &r->step->paths, .notes = &r->contacts.notes,
                  .first_contact = r->contacts.count);
    // With a small budget of rounds, half of it is left to take every impact.
    if (kind == BK_IMPACT && job->solves < DEFERRING_ROUNDS &&
        2 * (job->solves + EARLY_ROUNDS) < job->options.rounds)
        BK_LAUNCH(r->engine, defer_impacts, hits->count, .contacts = &r->contacts.records,
                  .notes = &r->contacts.notes, .first_contact = r->contacts.count,
                  .states = &r->step->states, .is_early = job->solves < EARLY_ROUNDS);
    if (kind == BK_IMPACT && job->solves < DEFERRING_ROUNDS && hits->count > FEW_HITS)
        retire_shadowed(r, hits->count);
    if (kind == BK_IMPACT && r->topology->bodies.count && job->leg == 0)
        BK_LAUNCH(r->engine, level_body_impacts, hits->count,
                  .body_of = &r->topology->bodies.body_of, .paths = &r->step->paths,
                  .wanted = &r->legs.wanted, .contacts = &r->contacts.records,
                  .first_contact = r->contacts.count);
    if (separates_touching)
        BK_LAUNCH(r->engine, finish_touching, hits->count, .contacts = &r->contacts.records,
                  .states = &r->step->states, .patches = &r->parents,
                  .first_contact = r->contacts.count, .behind = r->topology->vertex_count);
    r->contacts.count += hits->count;
    return true;
}

static void add_attachments(bk_resolution *job) {
    bk_responder *r = job->responder;
    const size_t count = job->options.attachment_count;
    bk_reserve_round(job, count);
    bk_grow(&r->workspace, &r->contacts.tethers, count * sizeof(bk_tether), 0);
    bk_tether *tethers = bk_host_memory(r->engine, &r->contacts.tethers);
    for (size_t k = 0; tethers && k < count; k++) {
        const bk_attachment *given = &job->options.attachments[k];
        // Weights that sum to exactly 1 are what keeps momentum.
        const double sum = given->weights[0] + given->weights[1] + given->weights[2];
        tethers[k].vertices.index[0] = bk_leader_of(r->topology->leaders, given->vertex);
        tethers[k].length = given->length;
        for (int c = 0; c < 3; c++) {
            tethers[k].vertices.index[c + 1] =
                bk_leader_of(r->topology->leaders, given->anchors[c]);
            tethers[k].weights[c] = given->weights[c] / sum;
        }
    }
    bk_upload(r->engine, &r->contacts.tethers, count * sizeof(bk_tether));
    BK_LAUNCH(r->engine, add_attachments, count, CONTACT_ARGUMENTS(job),
              .tethers = &r->contacts.tethers);
    r->contacts.count += (uint32_t)count;
}

static void limit_edges(bk_resolution *job) {
    bk_responder *r = job->responder;
    const uint32_t count = r->topology->starts[BK_KINDS] - r->topology->starts[BK_EDGES];
    bk_prepare_edge_lengths(r);
    bk_switch_stage(r->context, BK_STAGE_RESPONSE);
    bk_reserve_round(job, count);
    BK_LAUNCH(r->engine, limit_edges, count, CONTACT_ARGUMENTS(job),
              .primitives = &r->topology->primitives, .lengths = &r->mesh.edge_lengths,
              .factor = 1 + job->options.strain_limit, .first_edge = r->topology->starts[BK_EDGES]);
    r->contacts.count += count;
}

bool bk_add_tethers(bk_resolution *job) {
    bk_responder *r = job->responder;
    const uint32_t before = r->contacts.count;
    if (job->options.attachment_count) add_attachments(job);
    if (job->options.strain_limit > 0) limit_edges(job);
    if (r->topology->bodies.count)
        BK_LAUNCH(r->engine, drop_inner_tethers, r->contacts.count - before,
                  .body_of = &r->topology->bodies.body_of, .contacts = &r->contacts.records,
                  .first_contact = before);
    return r->contacts.count > before;
}

void bk_form_zones(bk_resolution *job, uint32_t problem) {
    bk_responder *r = job->responder;
    bk_engine *engine = r->engine;
    BK_LAUNCH(engine, separate_vertices, r->topology->vertex_count, .parents = &r->parents);
    bk_join_bodies_in(r, &r->parents);
    BK_LAUNCH(engine, unite_contacts, r->contacts.count, .contacts = &r->contacts.records,
              .paths = &r->step->paths, .states = &r->step->states, .parents = &r->parents,
              .problem = problem);
    // In a first solve all contacts are new.
    const bool takes_all = !job->has_swept || problem != BK_FOR_END;
    if (!takes_all) {
        bk_clear(engine, &r->contacts.notes, 0, r->topology->vertex_count * sizeof(uint32_t));
        BK_LAUNCH(engine, find_disturbed_zones, r->contacts.count, .contacts = &r->contacts.records,
                  .parents = &r->parents, .is_disturbed = &r->contacts.notes);
    }
    bk_clear_counters(r->step, BK_COUNTER_LISTED, 2);
    BK_LAUNCH(engine, zone_keys, r->contacts.count, .is_disturbed = &r->contacts.notes,
              .takes_all = takes_all, .paths = &r->step->paths, .spacings = &r->topology->spacings,
              .contacts = &r->contacts.records, .parents = &r->parents,
              .keys = &r->zones.sorter.keys, .order = &r->zones.sorter.values,
              .counters = &r->step->counters, .vertex_count = r->topology->vertex_count);
    const uint32_t *counters =
        bk_find_groups(r, &r->zones, r->contacts.count, 3 * BK_CONTACT_GRID_BITS);
    r->contacts.retired = counters[BK_COUNTER_LISTED];
    r->contacts.count = r->zones.member_count + r->contacts.retired + counters[BK_COUNTER_HITS];
    // A spare that was refused is in no workspace, which would never release what it got.
    if (!bk_is_ok(engine)) return;
    bk_swap_storage(&r->contacts.records, &r->contacts.spare);
    BK_LAUNCH(engine, gather_contacts, r->contacts.count, .from = &r->contacts.spare,
              .order = &r->zones.sorter.values, .contacts = &r->contacts.records,
              .corner_keys = &r->corners.sorter.keys, .corners = &r->corners.sorter.values,
              .vertex_count = r->topology->vertex_count);
    if (r->topology->bodies.count)
        BK_LAUNCH(engine, key_by_heads, 4 * r->zones.member_count, BK_BODY_ARGUMENTS(r),
                  .keys = &r->corners.sorter.keys, .vertex_count = r->topology->vertex_count);
    bk_find_groups(r, &r->corners, 4 * r->zones.member_count, 0);
}

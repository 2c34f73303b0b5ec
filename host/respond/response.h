// The parts of bk_resolve.
#ifndef BK_RESPOND_RESPONSE_H
#define BK_RESPOND_RESPONSE_H

#include "host/detect/detector.h"
#include "kernels/programs/response.h"

BK_RESPONSE_KERNELS(BK_DECLARE_KERNEL)

/// Runs of equal keys among sorted ones; see kernels/respond/groups.h.
typedef struct {
    bk_sorter sorter;
    bk_buffer group_of, starts;
    uint32_t count, member_count;
} bk_groups;

typedef struct {
    const bk_topology *topology;
    bk_context *context;
    bk_engine *engine;
    bk_detector *detector;
    bk_step *step; ///< The one that is being resolved.
    bk_workspace workspace;
    bk_buffer impulses;
    bk_buffer wedge_starts, wedges, edge_lengths;
    bool has_wedges, has_edge_lengths, has_sought_tangles;
    bk_buffer contacts, spare_contacts, tethers, memories, next_memories, supports;
    uint32_t contact_count, memory_count;
    bk_buffer history, tangles, parents, rows;
    bk_groups zones, corners;
    bk_buffer places, colour_ends, slot_starts, slots, shares, slot_blocks, paces;
    bk_buffer constraints, gauges, pasts, values, pushes, zone_states, residuals, directions;
    bk_buffer movers, corner_weights, loads, shifts, motions;
    bk_buffer members, verdicts, zone_motions;
} bk_responder;

/// One call of bk_resolve, with its arguments checked and its defaults filled in.
typedef struct {
    bk_responder *responder;
    bk_step *step;
    bk_result *result;
    bool is_quiet; ///< The caller knows of the tangles, so none is warned of.
    bk_resolve_options options;
    bk_view start, end;
    bk_output positions, velocities; ///< `velocities.scalar` is 0 if they were not asked for.
    bool is_on_device;               ///< The four arrays are bk_device_points.
    bk_limits limits;
    bool is_precise;       ///< Thickness, friction, guides or tethers make the exact answer matter.
    bool is_bare;          ///< They have given way, so that the solver can end.
    uint64_t solves;       ///< Rounds of the solver so far that count against `options.rounds`.
    uint64_t rigid_rounds; ///< Rounds of the fail-safe so far.

    size_t most_contacts; ///< That a round has asked room for.

    bool has_supports; ///< Close edges that lie flat on each other have been left to wait.
    bool has_swept;    ///< Whether the solver has run at all.
} bk_resolution;

// resolve.c

/// Its workspace must be released.
void bk_open_responder(bk_responder *r, bk_detector *detector);

void bk_run_resolution(bk_resolution *job, const bk_resolve_options *given);

/// After the budget has refused something: adds what a resolution of so many contacts would take.
void bk_foresee_resolution(bk_resolution *job, size_t contacts);

// options.c

bool bk_check_resolution(bk_resolution *job, const bk_resolve_options *options);

// wedges.c: what the response derives from the topology, once.

/// About what bk_resolve takes before it has counted any contacts.
size_t bk_size_of_first_round(const bk_topology *topology);

void bk_prepare_wedges(bk_responder *r);

void bk_prepare_edge_lengths(bk_responder *r);

// groups.c

/// Makes room for `count` keys and values in the sorter, which the caller then fills.
void bk_groups_grow(bk_responder *r, bk_groups *groups, size_t count);

/// Sorts the keys and finds their runs. Above `shift` bits the keys are vertices; the vertex count
/// marks one to leave out.
void bk_find_groups(bk_responder *r, bk_groups *groups, uint32_t count, uint32_t shift);

/// Adds up `r->rows`, one for each member, as far as bk_group_sum needs.
void bk_sum_groups(bk_responder *r, const bk_groups *groups, uint32_t width);

// contacts.c

/// Reserves all that a round with `more` contacts needs.
void bk_reserve_round(bk_resolution *job, size_t more);

size_t bk_size_of_supports(const bk_topology *topology);

/// Turns the scene's hits into contacts of a kind. Returns false if none calls for a solve.
bool bk_add_hits(bk_resolution *job, uint32_t kind, bool holds);

/// Returns false if there are none.
bool bk_add_tethers(bk_resolution *job);

/// Drops what has ended, and groups the live contacts by zone and their corners by vertex.
void bk_form_zones(bk_responder *r);

// solver.c

/// Lowers the targets of pairs that start too close to what they can reach together.
void bk_temper_pushes(bk_resolution *job);

/// Moves the vertices so as to meet the live contacts.
void bk_solve_positions(bk_resolution *job);

/// Corrects `response.motions` over the contacts that pushed.
void bk_solve_velocities(bk_resolution *job);

// failsafe.c

void bk_reserve_failsafe(bk_responder *r);

/// Takes a round of hits, and returns false if none called for work.
bool bk_failsafe_round(bk_resolution *job);

// outcome.c

/// After the last round: fills the result and the caller's arrays.
void bk_report_outcome(bk_resolution *job);

#endif

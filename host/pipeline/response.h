// The parts of bk_resolve.
#ifndef BK_PIPELINE_RESPONSE_H
#define BK_PIPELINE_RESPONSE_H

#include "scene.h"

/// One call of bk_resolve, with its arguments checked and its defaults filled in.
typedef struct {
    bk_scene *scene;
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

void bk_run_resolution(bk_resolution *job, const bk_resolve_options *given);

/// After the budget has refused something: adds what a resolution of so many contacts would take.
void bk_foresee_resolution(bk_resolution *job, size_t contacts);

// shared_buffers.c

/// Returns how many vertices did not reach their end.
size_t bk_store_device_points(const bk_resolution *job);

// resolve_options.c

bool bk_check_resolution(bk_resolution *job, const bk_resolve_options *options);

// wedges.c: what the response derives from the topology, once.

void bk_prepare_wedges(bk_scene *scene);

void bk_prepare_edge_lengths(bk_scene *scene);

// contacts.c

/// Reserves all that a round with `more` contacts needs.
void bk_reserve_round(bk_resolution *job, size_t more);

size_t bk_size_of_supports(const bk_scene *scene);

/// Turns the scene's hits into contacts of a kind. Returns false if none calls for a solve.
bool bk_add_hits(bk_resolution *job, uint32_t kind, bool holds);

/// Returns false if there are none.
bool bk_add_tethers(bk_resolution *job);

/// Drops what has ended, and groups the live contacts by zone and their corners by vertex.
void bk_form_zones(bk_scene *scene);

// solver.c

/// Lowers the targets of pairs that start too close to what they can reach together.
void bk_temper_pushes(bk_resolution *job);

/// Moves the vertices so as to meet the live contacts.
void bk_solve_positions(bk_resolution *job);

/// Corrects `response.motions` over the contacts that pushed.
void bk_solve_velocities(bk_resolution *job);

// failsafe.c

void bk_reserve_failsafe(bk_scene *scene);

/// Takes a round of hits, and returns false if none called for work.
bool bk_failsafe_round(bk_resolution *job);

// outcome.c

/// After the last round: fills the result and the caller's arrays.
void bk_report_outcome(bk_resolution *job);

#endif

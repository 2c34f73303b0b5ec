// The response: from a step that collides to the nearest one that does not. resolve.c has the
// phases, and docs/internals/response.md the method.
#ifndef BK_RESPOND_RESPONSE_H
#define BK_RESPOND_RESPONSE_H

#include "host/detect/detector.h"
#include "kernels/programs/response.h"

BK_RESPONSE_KERNELS(BK_DECLARE_KERNEL)

/// Runs of equal keys among sorted ones; see kernels/respond/groups.h.
typedef struct {
    bk_sorter sorter;
    bk_buffer group_of, starts; ///< Each member's group, and each group's first member.
    uint32_t count, member_count;
} bk_groups;

/// What the response derives from the topology when it first needs it.
typedef struct {
    bk_buffer wedge_starts, wedges; ///< Each vertex's one-ring; see kernels/respond/one_ring.h.
    bk_buffer edge_lengths;         ///< At rest, for a strain limit.
    bool has_wedges, has_edge_lengths;
    bool has_pins;           ///< Some edge joins a free vertex to a prescribed one.
    bool has_tapers;         ///< Some edge joins vertices of different thickness.
    bool has_heavy_vertices; ///< Some outweigh others enough to be a load on them.
} bk_derived_mesh;

typedef struct {
    bk_buffer records;  ///< bk_contact. After bk_form_zones the live ones come first, by zone.
    bk_buffer spare;    ///< Room to reorder them.
    bk_buffer tethers;  ///< bk_tether: the caller's attachments.
    bk_buffer notes;    ///< See add_contacts.
    bk_buffer supports; ///< See kernels/respond/supports.h.
    bk_buffer nearest;  ///< See kernels/respond/shadows.h.
    uint32_t count;
    uint32_t retired; ///< At least so many of them are not live, and need no row.
} bk_contact_list;

/// The buffers of a solve; kernels/respond/constraints.h has the equations.
typedef struct {
    // For each live contact. Within a block, rows are ordered by colour.
    bk_buffer row_of;                ///< The index of a contact's row.
    bk_buffer rows, details;         ///< bk_constraint and bk_row_details.
    bk_buffer impulses;              ///< p: this round's.
    bk_buffer extrapolated;          ///< y: p carried on by momentum.
    bk_buffer residuals, directions; ///< r and q of conjugate gradients.

    // For each vertex that the contacts move.
    bk_buffer movers;         ///< bk_mover.
    bk_buffer corner_weights; ///< Its w in each of its contacts.
    bk_buffer pressures;      ///< bk_pressure.
    bk_buffer slot_starts;    ///< Its first slot.

    // For each vertex of the mesh.
    bk_buffer corrections; ///< d: how far the impulses move it.
    bk_buffer mover_of;    ///< Its index among the movers, if it is one.
    bk_buffer loads;       ///< See kernels/respond/heavy_loads.h.
    bk_buffer couplings;   ///< sum |w| / m over its contacts.

    // For each slot, which is one block's copy of one vertex.
    bk_buffer slots, slot_momenta, slot_blocks;

    // With rigid objects: a second set of corrections, slots and momenta, for their turning.
    bk_buffer spins, slot_spins, spin_momenta;

    bk_buffer block_progress, zone_progress; ///< bk_block_progress and bk_zone_progress.
} bk_solver_buffers;

typedef struct {
    bk_buffer vertices; ///< bk_rigid_vertex.
    bk_buffer zones;    ///< bk_rigid_zone, at the index of the zone's least vertex.
    bk_buffer motions;  ///< bk_affine_motion, for each zone that a round moves.
} bk_failsafe;

typedef struct {
    bk_buffer impulses; ///< bk_cached_impulse: the last step's, sorted by pair.
    bk_buffer next;     ///< This step's, which replace them once it has succeeded.
    uint32_t count, last_count;
    bool is_new; ///< A step has replaced them since this was cleared.
} bk_warm_start;

/// For a world that has succeeded in a step in which another failed.
static inline void bk_take_back_warm_start(bk_warm_start *warm) {
    if (!warm->is_new) return;
    if (warm->count) bk_swap_storage(&warm->impulses, &warm->next);
    warm->count = warm->last_count;
}

/// What outlasts a leg, whose own start and end are in the step's paths. Each has an entry for each
/// vertex.
typedef struct {
    bk_buffer wanted;    ///< bk_path: the caller's start and end.
    bk_buffer gaps;      ///< The least share of a due gap that its pairs keep, by bk_word_of_share.
    bk_buffer starts;    ///< bk_leg_start.
    bk_buffer surveys;   ///< bk_zone_survey, of the zone whose least vertex it is,
    bk_buffer marks;     ///< and the share of a leg that this zone keeps.
    bk_buffer last_ends; ///< bk_vec: the last result.
    bk_buffer poses;     ///< bk_vec, for the start and for each leg's end: the result's path.
} bk_legs;

/// What the response keeps from call to call.
typedef struct {
    const bk_topology *topology;
    bk_context *context;
    bk_engine *engine;
    bk_detector *detector;
    bk_step *step; ///< The one that is being resolved.
    bk_workspace workspace;
    bk_derived_mesh mesh;
    bk_kept_pairs kept;
    bk_contact_list contacts;
    bk_groups zones;   ///< The live contacts, or in the fail-safe the vertices, by zone.
    bk_groups corners; ///< The free corners of the live contacts, by vertex.
    bk_buffer terms;   ///< Doubles that bk_sum_groups adds up over each zone.
    bk_solver_buffers solver;
    bk_legs legs;
    bk_failsafe failsafe;
    bk_warm_start warm_start;
    bk_buffer body_poses; ///< bk_body_pose, for each rigid object.

    // Union-finds over the vertices.
    bk_buffer parents;        ///< Joins those of the present round's zones,
    bk_buffer reported_zones; ///< those that any contact has pushed together,
    bk_buffer tangles;        ///< and those that intersect at the start.

    bk_buffer motions;           ///< Each vertex's end minus its start, for the velocities.
    bk_buffer reported_impulses; ///< The result's column.
    bool has_sought_tangles;     ///< Only the first search warns.
    bool has_clean_end; ///< `legs.last_ends` holds a result without intersections, so a step from
                        ///< there has none.
} bk_responder;

/// One call of bk_resolve, with its arguments checked and its defaults filled in.
typedef struct {
    bk_responder *responder;
    bk_step *step;
    bk_result *result;
    bool is_quiet; ///< The caller knows of the tangles, so none is sought or warned of.
    bk_resolve_options options;
    bk_view start, end;
    bk_output positions, velocities; ///< `velocities.scalar` is 0 if they were not asked for.
    bool is_on_device;               ///< The four arrays are bk_device_points.
    bk_output_format format;
    bool is_precise;   ///< Thickness, friction, guides or tethers make the exact answer matter.
    bool is_driven;    ///< Some prescribed vertex moves.
    bool can_squeeze;  ///< Prescribed vertices may leave the cloth too little room.
    bool has_pinch;    ///< Prescribed vertices have crushed some cloth.
    bool starts_clean; ///< From the last result, which had no intersections.
    bool has_tangle_labels; ///< The responder's `tangles` are this step's.
    bool has_loads;         ///< Some vertices are solved with more than their own mass.
    size_t most_contacts;   ///< That a round has asked room for.
    uint64_t rigid_rounds;  ///< Rounds of the fail-safe so far.

    // Of the present leg.
    bool keeps_pairs;  ///< Its searches may take their candidates from the responder's list.
    uint32_t leg;      ///< Its number, from 0.
    uint64_t solves;   ///< Rounds of the solver so far that count against `options.rounds`.
    uint32_t listed;   ///< What its next measure lists; see measure_pairs.
    bool has_supports; ///< Close edges that lie flat on each other have been left to wait.
    bool has_swept;    ///< Whether the solver has run at all.
} bk_resolution;

// resolve.c

/// Its workspace must be released.
void bk_open_responder(bk_responder *r, bk_detector *detector);

void bk_run_resolution(bk_resolution *job, const bk_resolve_options *given);

/// After the budget has refused something: adds what a resolution of so many contacts would take.
void bk_foresee_resolution(bk_resolution *job, size_t contacts);

/// Marks what intersects at the start of the present leg. No thickness has room there.
void bk_find_tangles(bk_resolution *job);

// rounds.c

/// Finds the collisions of the present leg among the pairs that have an active vertex.
void bk_find_impacts(bk_resolution *job);

/// Finds some of them, which depend on the trees. This counts as no round.
void bk_sample_impacts(bk_resolution *job);

/// Makes active the vertices that move in the present leg; in the first, all.
void bk_activate_leg(bk_resolution *job);

typedef enum {
    BK_LEG_CERTIFIED, ///< By a detection of every pair that moves in it.
    BK_LEG_SOLVED,    ///< Nothing collides among what its last round moved.
    BK_LEG_GAVE_UP,   ///< Its last impacts are in the detector.
} bk_leg_ending;

/// Moves the ends of the step's paths until nothing collides that the certificate forbids. The
/// first leg starts from the impacts that the detector holds, and always ends certified.
bk_leg_ending bk_solve_leg(bk_resolution *job);

/// Brings the legs' `gaps` up to date for all pairs.
void bk_measure_gaps(bk_resolution *job);

// legs.c

/// Keeps the caller's step, before anything moves.
void bk_open_legs(bk_resolution *job);

/// After the first leg: adds those that gain.
void bk_add_legs(bk_resolution *job);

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
/// marks one to leave out. Returns the counters, which it has read.
const uint32_t *bk_find_groups(bk_responder *r, bk_groups *groups, uint32_t count, uint32_t shift);

/// Adds up `r->terms`, one for each member, as far as bk_group_sum needs.
void bk_sum_groups(bk_responder *r, const bk_groups *groups, uint32_t width);

// contacts.c

/// Reserves all that a round with `more` contacts needs.
void bk_reserve_round(bk_resolution *job, size_t more);

size_t bk_size_of_supports(const bk_topology *topology);

/// Turns the scene's hits into contacts of a kind. Returns false if none calls for a solve.
bool bk_add_hits(bk_resolution *job, uint32_t kind, bool is_first);

/// Returns false if there are none.
bool bk_add_tethers(bk_resolution *job);

/// Drops what has ended, and groups the live contacts by zone and their corners by vertex.
void bk_form_zones(bk_resolution *job, uint32_t problem);

// solver.c

/// Lowers the targets of pairs that start too close to what they can reach together.
void bk_relax_targets(bk_resolution *job);

/// Moves the vertices so as to meet the live contacts.
void bk_solve_positions(bk_resolution *job);

/// Corrects the responder's `motions` over the contacts that pushed.
void bk_solve_velocities(bk_resolution *job);

// squeeze.c

#define BK_SOLVER_ARGUMENTS(r) \
    .contacts = &(r)->contacts.records, .rows = &(r)->solver.rows, \
    .details = &(r)->solver.details, .zones = &(r)->solver.zone_progress, \
    .corrections = &(r)->solver.corrections, .impulses = &(r)->solver.impulses, \
    .extrapolated = &(r)->solver.extrapolated

/// In a solve: marks the vertices that have no room. Returns whether there are new ones, which
/// make its impulses worthless.
bool bk_find_squeezes(bk_resolution *job, bool counts_violations);

// heavy_loads.c

/// In a solve: lends mass to light vertices under heavy ones. Returns whether any has gained some.
bool bk_find_heavy_loads(bk_resolution *job, uint32_t sweep);

/// After a solve: makes up for what the lent masses did to momentum and energy.
void bk_balance_lent_masses(bk_resolution *job, uint32_t problem);

// bodies.c

#define BK_BODY_ARGUMENTS(r) \
    .shapes = &(r)->topology->bodies.shapes, .members = &(r)->topology->bodies.members, \
    .body_of = &(r)->topology->bodies.body_of, .poses = &(r)->body_poses, \
    .paths = &(r)->step->paths

/// Checks the rigid objects' starts, and makes their wanted ends rigid.
void bk_open_bodies(bk_resolution *job);

/// `task` is a BK_FIT_ value.
void bk_fit_bodies_to(bk_resolution *job, uint32_t task);

/// Unites each one's vertices in a union-find.
void bk_join_bodies_in(bk_responder *r, const bk_buffer *parents);

/// In a solve: gives their vertices the corrections that follow from their heads'.
void bk_spread_body_corrections(bk_responder *r);

/// Puts each that was pushed into its zone as a whole. If it `corrects`, a solve has just ended.
void bk_settle_bodies(bk_resolution *job, uint32_t problem, bool corrects);

/// After a solve: gives those that nothing holds their angular momentum back. It takes `zones`.
void bk_keep_angular_momentum(bk_resolution *job, uint32_t problem);

// failsafe.c

void bk_reserve_failsafe(bk_responder *r);

/// Takes a round of hits, and returns false if none called for work.
bool bk_failsafe_round(bk_resolution *job);

// forces.c

/// Needs the result's zones.
void bk_report_forces(const bk_resolution *job);

// outcome.c

/// After the last round: fills the result and the caller's arrays.
void bk_report_outcome(bk_resolution *job);

#endif

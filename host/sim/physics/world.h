/// What a response works on: the body, its state, and the step that is being tried.
/// Arrays of vertices are in the body's numbering.
#ifndef BK_SIM_PHYSICS_WORLD_H
#define BK_SIM_PHYSICS_WORLD_H

#include "closest.h"
#include "kernels/math/rigid_fit.h"
#include "proxies.h"
#include "system.h"

/// Of one frame, summed over its steps.
typedef struct {
    uint32_t steps, retries, rounds, iterations, contacts;
    uint32_t rigid_vertices; ///< Moved by the fail-safe.
    double seconds_dynamics, seconds_collision;
    double seconds[BK_STAGE_RESPONSE + 1]; ///< Of the collision library, by bk_stage.
} bk_frame_report;

/// A pair is a contact while it is within this many times its thickness.
#define BK_CONTACT_REACH 1.25

typedef struct {
    /// As the last linear solve predicted it. It gives the geometric stiffness, since the length of
    /// a stiff edge says little about its tension until Newton's method has converged.
    double tension;
    double penalty_scale; ///< Multiplies the strain limit's stiffness; grows until the limit holds.
    double is_taut;       ///< 1 where the limit acts, else 0.
} bk_spring_state;

typedef struct {
    bk_vec force, torque;
} bk_wrench;

/// Sums by mass over some vertices, with r their offsets from a point and v their velocities.
typedef struct {
    double mass;
    bk_vec offset, linear, angular; ///< r, v and r x v
    bk_vec spread[3];               ///< r r_k, for each axis k
} bk_momenta;

typedef struct {
    uint32_t first, end; ///< Its vertices; none if the object is not rigid.
    double mass;
    bk_vec spread[3]; ///< Of the world's `arms`, for a unit mass.
    bk_placing start; ///< Takes those to the start of the step.

    uint32_t partner; ///< Leads to the least of those that push or pull each other in the step.
    bool is_held;     ///< In that one: something else acts on them too, besides gravity.
    bk_momenta before, after; ///< In that one, of them all.
} bk_rigid_object;

enum { BK_MARK_PINCHED = 1, BK_MARK_RELEASED = 2 };

/// The part of the body that is in a scene: the body's index of each of its vertices and faces.
typedef struct {
    uint32_t count, *vertices, *faces;
} bk_submesh;

typedef struct {
    bk_context *context;
    const bk_sim_model *model;
    bk_arena arena; ///< Owns the arrays. A response may take from it too.
    bk_body body;
    bk_sim_elements elements;
    bk_system system;
    bk_proxy *proxies;              ///< For each object.
    bk_rigid_object *rigid_objects; ///< For each object.
    bk_vec *arms; ///< For each rigid vertex: from its object's centre of mass, at frame 0.
    bk_frame_report *report;

    bk_scene *contact_scene;       ///< Finds contacts, with BK_CONTACT_REACH times the thickness.
    bk_submesh contact_part;       ///< What that holds: all but the obstacles that have a proxy.
    bk_vec *part_start, *part_end; ///< `start` and `end`, gathered for that part.
    bk_scene *ccd_scene;  ///< Without thickness. bk_resolve on it frees the step of collisions.
    bk_scene *dent_scene; ///< The same with obstacles that give way; NULL until the first dent.

    double duration, end_time;   ///< Of the step: h, and the time after it.
    bk_vec *start, *velocity;    ///< x0 and v0, the state before the step.
    bk_vec *end, *end_velocity;  ///< x and v, the present guess at the state after it.
    bk_path *paths;              ///< `start` and `end` as of the last bk_world_trace.
    bk_spring_state *springs;    ///< For each spring, at `end`.
    bk_vec *net_force;           ///< The system's `rhs` without the contacts' forces.
    double *bends;               ///< For each hinge, bk_bend_of at `start`.
    bk_wrench *wrenches;         ///< For each object, from the step's contacts.
    bk_vec *resolved;            ///< What bk_resolve makes of `end`,
    const bk_result *resolution; ///< and its report.
    bool is_unconverged; ///< Set by a response whose iteration failed; a shorter step is tried.
    bool ignores_limits; ///< Set by a response that enforces the strain limits itself.

    /// Where the motions put prescribed vertices. `start` and `end` differ from these in a dent.
    bk_vec *scripted_start, *scripted_end;
    bool may_dent;       ///< The response may move obstacles back from `end`; see dents.c below.
    bk_vec *firm_end;    ///< Room for bk_dents_confine,
    uint8_t *has_dent;   ///< and for a mark on each zone.
    uint8_t *is_in_dent; ///< For each vertex, at the end of the last frame.

    uint8_t *is_tangled;    ///< For each vertex, the BK_MARK_ bits that the last step left.
    uint32_t tangled_count; ///< Of the vertices that have any.
    uint32_t kept_tangles;  ///< The vertices tangled at frame 0; 0 once any tangle was released.
    bool is_releasing;      ///< The step lets tangles pass through each other.

    uint32_t dragged; ///< The vertex that the caller drags, or BK_NONE.
    bk_vec drag_target;
    double dragged_mass; ///< Of that vertex's whole object.
} bk_world;

bk_status bk_world_create(bk_world *world, bk_context *context, const bk_sim_model *model,
                          bk_error *error);
void bk_world_destroy(bk_world *world);

/// Does nothing if it exists.
bk_status bk_world_create_dent_scene(bk_world *world, bk_error *error);

static inline bool bk_is_obstacle(const bk_world *world, uint32_t vertex) {
    return world->model->objects[world->body.objects[vertex]].kind == BK_SIM_OBSTACLE;
}

static inline bool bk_has_proxy(const bk_world *world, uint32_t vertex) {
    return world->proxies[world->body.objects[vertex]].field != NULL;
}

/// Runs bk_detect on `contact_scene`, whose result is in the numbering of `contact_part`.
bk_status bk_world_detect_contacts(const bk_world *world, bk_error *error);

static inline bk_view bk_world_view(const bk_world *world, const bk_vec *points) {
    return bk_doubles(points, world->body.count, sizeof *points);
}

/// Fills `paths`.
void bk_world_trace(const bk_world *world);

/// The mesh at a time along `paths`, from 0 to 1.
static inline bk_one_rings bk_world_rings(const bk_world *world, double time) {
    return (bk_one_rings){world->body.graph.wedge_starts, world->body.graph.wedges, world->paths,
                          time};
}

/// Adds the times of a scene's last step to the report.
void bk_world_count_time(const bk_world *world, const bk_result *result);

/// Whether `end` is fit for a detection. A response that finds it is not just returns BK_OK.
bool bk_world_is_finite(const bk_world *world);

/// Begins a step: fills `bends`.
void bk_world_measure_bends(bk_world *world);

/// Fills the system for one iteration of Newton's method at `end`, as forces.c derives it, and
/// drops the couplings. The solution is a change of `end`. An island that `keeps_matrix` only gets
/// b -= A dx, which costs far less; its springs' states must not have changed.
void bk_world_linearise(bk_world *world);

/// Mends dx, so that the error of its solve gives no momentum to what only contacts hold.
void bk_world_keep_momentum(bk_world *world);

/// Sets x += dx, and updates the springs. Returns whether Newton's method has converged: dx was
/// small enough for the linearisation to hold, and no strain limit is exceeded. Each island has its
/// own answer in `is_converged`.
bool bk_world_apply_solution(bk_world *world);

/// v = (x - x0) / h
void bk_world_derive_velocity(bk_world *world);

typedef struct {
    double tension, stiffness;
} bk_spring_load;

/// Of a spring that ends the step at that length, with its damping and its limit if that is taut.
bk_spring_load bk_spring_load_at(const bk_world *world, uint32_t spring, double length);

// rigid_objects.c

#define BK_FOR_RIGID_OBJECTS(object, world) \
    for (bk_rigid_object * (object) = (world)->rigid_objects; \
         (object) < (world)->rigid_objects + (world)->model->object_count; (object)++) \
        if ((object)->end > 0)

/// With `start` at frame 0. Returns false if memory ran out.
bool bk_rigid_objects_create(bk_world *world);

/// Begins a step: finds their poses at `start`, and makes the first guess at their `end` rigid.
void bk_rigid_objects_predict(bk_world *world);

/// Mends dx, so that they keep their shapes.
void bk_rigid_objects_mend_solution(bk_world *world);

/// The part of a pair's inverse effective mass that comes from its rigid sides.
double bk_rigid_yield(const bk_world *world, const bk_closest_pair *pair);

/// Moves the `end` of those sides by a push along the normal, which is a mass times a length.
void bk_push_rigid_sides(bk_world *world, const bk_closest_pair *pair, double push);

/// The sine of half the largest angle by which one turns from `start` to `end`.
double bk_rigid_objects_turn(const bk_world *world);

/// Notes that a force acts between the objects of these vertices in this step.
void bk_rigid_objects_link(bk_world *world, const uint32_t *vertices, int count);

/// Mends `end_velocity` at `resolved`, so that those which meet only each other keep their linear
/// and angular momentum.
void bk_rigid_objects_keep_momenta(bk_world *world);

// wrenches.c

/// Adds to `wrenches` a force of which each of a pair's four vertices receives its weight. Where
/// one is a proxy's anchor, `offset` is the contact's.
void bk_add_contact_force(bk_world *world, const uint32_t *v, const double *weights, bk_vec offset,
                          bk_vec force);

/// Before a step is accepted: adds its part, and bk_resolve's, to each object's mean over the
/// frame. Those torques are about the objects' centres.
void bk_sum_wrenches(bk_world *world, bk_wrench *means);

// dents.c. Obstacles that close on cloth give way, as flesh does. The step is resolved against the
// dented surface, so nothing tangles, and the cloth is lifted out again as the dent heals. Frames
// show the obstacles where they were told to be, and the vertices within a dent count as pinched.

/// Whether a sequence of meshes moves the object, as it does a skinned body.
bool bk_follows_sequence(const bk_world *world, uint32_t object);

/// With `scripted_end` known: sets the prescribed vertices' `end`.
void bk_dents_heal(bk_world *world);

/// After a step was resolved in `dent_scene`, where any hit dents an obstacle. Resolves the zones
/// that hold no pinch again with firm obstacles, and takes that for `resolved` if it succeeds.
bk_status bk_dents_confine(bk_world *world, bk_resolve_options options, bk_error *error);

/// After `start` has moved on: so does `scripted_start`. A dent that is too deep ends `may_dent`
/// for a while.
void bk_dents_accept(bk_world *world);

/// Whether `x` has any prescribed vertex off its `scripted_start` place.
bool bk_is_dented(const bk_world *world, const bk_vec *x, const bk_vec *scripted_start);

/// Marks the free vertices that lie within a dent at `start` in `is_in_dent`.
bk_status bk_dents_mark(bk_world *world, bk_error *error);

// tangles.c. The tangles of the start are kept as they are, like any other contact, since letting
// them pass mostly spreads them. Those that prescribed motion forces are released.

/// Before the first step. What touches exactly has no side yet, so this lifts the free objects a
/// little if fewer vertices then touch. It sets `kept_tangles`.
bk_status bk_world_settle_start(bk_world *world, bk_error *error);

/// Sets `is_releasing` for the step from `start`.
bk_status bk_world_decide_release(bk_world *world, bk_error *error);

/// Marks the vertices that the accepted step pinched or released.
void bk_world_mark_tangled(bk_world *world);

/// Sets `tangled_count` from the marks.
void bk_world_count_tangled(bk_world *world);

#endif

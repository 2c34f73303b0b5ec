/// What a response works on: the body, its state, and the step that is being tried.
/// Arrays of vertices are in the body's numbering.
#ifndef BK_SIM_PHYSICS_WORLD_H
#define BK_SIM_PHYSICS_WORLD_H

#include "proxies.h"
#include "system.h"

/// Of one frame, summed over its steps.
typedef struct {
    uint32_t steps, retries, rounds, iterations, contacts;
    uint32_t rigid_vertices; ///< Moved by the fail-safe.
    double seconds_dynamics, seconds_collision;
    double seconds[BK_STAGE_RESPONSE + 1]; ///< Of the collision library, by bk_stage.
} bk_frame_report;

/// `near` finds pairs within this many times their thickness.
#define BK_CONTACT_REACH 1.25

typedef struct {
    /// As the last linear solve left it. The length of a stiff edge says little about its tension
    /// until the iteration has converged, and its stiffness against turning comes from this.
    double tension;
    double firmness; ///< Multiplies the limit's stiffness, and grows until the limit holds.
    double is_taut;  ///< 1 where the limit acts, else 0.
} bk_spring_state;

enum { BK_WAS_PINCHED = 1, BK_WAS_RELEASED = 2 };

/// What a scene holds of the body: its index for each of the scene's vertices and faces.
typedef struct {
    uint32_t count, *vertices, *faces;
} bk_part;

typedef struct {
    bk_context *context;
    const bk_sim_model *model;
    bk_arena arena; ///< A response may take from it too.
    bk_body body;
    bk_sim_elements elements;
    bk_system system;
    bk_scene *near;    ///< For bk_detect: each vertex is BK_CONTACT_REACH times as thick as it is.
    bk_part near_part; ///< All but the obstacles that have a proxy.
    bk_vec *near_start, *near_end;
    bk_proxy *proxies; ///< For each object.
    bk_scene *thin;    ///< With masses, and no thickness. It certifies the step.

    bk_scene *soft; ///< The same with obstacles that give way, from the first dent on; see dents.h.

    double duration, end_time;  ///< Of the step.
    bk_vec *start, *velocity;   ///< The state before it.
    bk_vec *end, *end_velocity; ///< The state after it, as far as it is known.
    bk_spring_state *springs;   ///< Follows `end`.
    bk_vec *unbalanced;         ///< The force of the last linearisation, without the couplings.
    double *bends;              ///< Of each hinge, at `start`.
    bk_vec *given, *next_given; ///< Where the motions put prescribed vertices, before and after it.
    bool may_dent;              ///< The response may move obstacles back from `end`, to make room.
    uint8_t *is_in_dent;        ///< At the end of the last frame.
    bk_vec *certified;          ///< What bk_resolve makes of `end`.
    const bk_result *outcome;   ///< And what it says about that.
    uint8_t *is_tangled;        ///< At `start`: BK_WAS_ bits.
    uint32_t tangled_count;
    uint32_t kept_tangles; ///< Vertices of the start's tangles, until any tangle is released.
    bool is_releasing;     ///< The step lets tangles pass.

    uint32_t held; ///< The vertex that the caller drags, or BK_NONE.
    bk_vec held_target;
    double held_mass;

    bk_frame_report *report;
    /// A response sets this if its iteration did not settle, and a shorter step is then tried.
    bool is_unsettled;
    /// The strain limits are ignored while this is set, for a response that keeps them itself.
    bool ignores_limits;
} bk_world;

bk_status bk_world_create(bk_world *world, bk_context *context, const bk_sim_model *model,
                          bk_error *error);
void bk_world_destroy(bk_world *world);

/// Creates `soft`, unless it exists.
bk_status bk_world_soften(bk_world *world, bk_error *error);

static inline bool bk_is_obstacle(const bk_world *world, uint32_t vertex) {
    return world->model->objects[world->body.objects[vertex]].kind == BK_SIM_OBSTACLE;
}

static inline bool bk_has_proxy(const bk_world *world, uint32_t vertex) {
    return world->proxies[world->body.objects[vertex]].field != NULL;
}

/// Detects the step on `near`, whose result is in the numbering of `near_part`.
bk_status bk_world_find_near(const bk_world *world, bk_error *error);

static inline bk_view bk_world_view(const bk_world *world, const bk_vec *points) {
    return bk_doubles(points, world->body.count, sizeof *points);
}

/// Adds the times of a scene's last step to the report.
void bk_world_count_time(const bk_world *world, const bk_result *result);

/// Whether `end` is fit for a detection. A response that finds it is not just returns BK_OK.
bool bk_world_is_finite(const bk_world *world);

/// Begins a step: fills `bends`.
void bk_world_measure_bends(bk_world *world);

/// Implicit Euler, linearised about `end`: fills the system with M / h^2 + D / h + K, in N/m, and
/// with the force that is left over there, in N. Its solution is a change of `end`. Drops the
/// couplings.
void bk_world_linearise(bk_world *world);

/// The same after a small bk_world_move, for far less: keeps the matrix, and takes from the force
/// what that move has met. The springs' states must not have changed.
void bk_world_follow(bk_world *world);

/// Adds the system's solution to `end`, and updates the springs. Returns false if the change was
/// too large for one linear solve, or a strain limit does not hold yet.
bool bk_world_move(bk_world *world);

/// Sets `end_velocity` to the speed from `start` to `end`.
void bk_world_derive_velocity(bk_world *world);

typedef struct {
    double tension, stiffness;
} bk_spring_load;

/// Of a spring that ends the step at that length, with its damping and its limit if that is taut.
bk_spring_load bk_spring_load_at(const bk_world *world, uint32_t spring, double length);

#endif

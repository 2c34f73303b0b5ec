/// Stochastic tracking of closest pairs. Pairs that are local minima of the distance are followed
/// from step to step, random ones descend to find new minima, and the contacts spread from both.
/// It uses no tree, and can miss a contact.
#ifndef BK_SIM_METHODS_TRACKER_H
#define BK_SIM_METHODS_TRACKER_H

#include "host/sim/physics/closest.h"
#include "host/sim/physics/world.h"

typedef enum { BK_POINTS, BK_SEGMENTS, BK_FACES, BK_PRIMITIVE_SETS } bk_primitive_set_kind;

/// A body's vertices, edges or faces, each with its neighbours of the same kind.
typedef struct {
    uint32_t count, width; ///< The second is the corners of each: 1, 2 or 3.
    uint32_t (*corners)[3];
    double *sizes;                   ///< The longest edge at or of each one, at frame 0.
    uint32_t *object_starts;         ///< They are in the order of their objects.
    uint32_t *objects, object_count; ///< Those that have any.
    bk_adjacency neighbours;
} bk_primitive_set;

/// The world's arena owns the arrays. Returns false if memory ran out.
bool bk_primitive_sets_build(bk_primitive_set sets[BK_PRIMITIVE_SETS], bk_world *world);

/// Two segments, the lower first, or a point and a face, by their indices in their sets.
typedef struct {
    uint32_t is_segments, sides[2];
} bk_pair_id;

typedef struct {
    bk_pair_id at;
    bk_vec force; ///< That its corrections came to in the last step. The response fills it in.
} bk_tracked_pair;

typedef BK_LIST(bk_tracked_pair) bk_tracked_list;

/// A pair that descends to a local minimum of the distance.
typedef struct {
    bk_pair_id at;
    bool has_descended;
} bk_walker;

/// A local minimum of the distance that may come within its thickness in this step.
typedef struct {
    bk_closest_pair pair; ///< At the start of the step.
    double thickness, distance;
    size_t tracked; ///< Its place in `now`.
} bk_tracked_contact;

typedef struct {
    bk_primitive_set sets[BK_PRIMITIVE_SETS];
    bk_vec *initial_positions; ///< Pairs that are close here are neighbours on their surface.
    bk_tracked_list kept;      ///< As the last accepted step left them,
    uint64_t kept_random;      ///< with the generator's state.
    bk_tracked_list now;       ///< Of the step that is being tried.
    bk_tracked_list queue;     ///< Close pairs, whose neighbours are yet to be visited.
    uint64_t random;
    BK_LIST(bk_walker) walkers;
    struct {
        uint64_t *items; ///< A hash table of the pairs seen in this step; 0 is an empty slot.
        size_t count, capacity;
    } seen;
    BK_LIST(bk_tracked_contact) contacts;
    bool lacks_memory;
} bk_tracker;

/// Starts from a zeroed tracker. Destroy it even if this fails.
bk_status bk_tracker_create(bk_tracker *tracker, bk_world *world, bk_error *error);
void bk_tracker_destroy(bk_tracker *tracker);

/// Finds the contacts of the world's step, from `start` to `end`.
bk_status bk_tracker_update(bk_tracker *tracker, const bk_world *world, bk_error *error);

void bk_tracker_accept(bk_tracker *tracker);

/// The gap that the pair keeps, or 0 for one that never collides.
double bk_tracker_thickness(const bk_tracker *tracker, const bk_world *world,
                            const bk_closest_pair *pair);

#endif

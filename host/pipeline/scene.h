// A scene: a mesh's constant data, and the state that each stage keeps from step to step.
#ifndef BK_PIPELINE_SCENE_H
#define BK_PIPELINE_SCENE_H

#include "positions.h"
#include "topology.h"

enum { BK_STAGE_COUNT = BK_STAGE_RESPONSE + 1, BK_COUNT_COUNT = BK_COUNT_STAYED + 1 };

enum { BK_ALL_COLUMNS = (1 << BK_COLUMN_COUNT) - 1 };

struct bk_result {
    const bk_scene *scene;
    size_t counts[BK_COUNT_COUNT];
    double seconds[BK_STAGE_COUNT], earliest;
    bool has_all_pairs;
    bool is_placed; ///< The trees hold a mesh at rest, which the next query may keep.
    bk_ending ending;
    const void *columns[BK_COLUMN_COUNT];
    uint32_t described;   ///< The columns that the device's buffers hold,
    uint32_t late;        ///< and those that the host has yet to get.
    const uint64_t *keys; ///< The rows' pairs, if the host can compute late columns by itself.
    const uint32_t *touching, *pinched, *tangled, *zones;
    const double *impulses, *distances, *ends;
};

/// A tree's nodes, level by level from the leaves up.
typedef struct {
    uint32_t levels, starts[BK_MOST_LEVELS], counts[BK_MOST_LEVELS];
} bk_tree;

typedef struct {
    bk_tree of[BK_KINDS];
    uint32_t slots[BK_KINDS]; ///< In each tree's leaves: its primitives, and any holes among them.
    uint32_t appended;        ///< Primitives added at the trees' ends since the last build.
    uint32_t leaf_count, node_count;
    bk_buffer vertices, leaves, nodes, boxes, measures;
    bk_buffer hubs, fans; ///< For each primitive and each node, if `has_fans`.
    bk_sorter sorter;
    bool is_built, has_fans;
    bool has_only_faces; ///< The other two trees have not been needed yet.
    bool is_fresh;       ///< bk_update_trees has just fitted them, and nothing has changed since.
    bool has_decayed;
    uint32_t measure_count; ///< Sums in `measures` that have been fetched but not yet judged.
    double best_measure;    ///< The least since the last build, in the caller's units.
} bk_trees;

static inline bool bk_has_tree(const bk_trees *trees, int kind) {
    return kind == BK_FACES || !trees->has_only_faces;
}

/// A list of pairs that a stage fills in batches.
typedef struct {
    bk_buffer pairs;
    uint32_t capacity;
    double yields[2]; ///< Entries for each input item lately, for vertex-face and edge-edge pairs.
} bk_list;

/// The hits of a detection, and their rows for the caller.
typedef struct {
    bk_buffer records, firsts;
    bk_sorter sorter;
    bk_buffer columns[BK_COLUMN_COUNT], impulses, distances, ends;
    uint32_t count, vertex_face_count, capped_count;
    uint32_t dropped; ///< Hits of the last search that were counted, but are not among the records.
    uint32_t largest_crowd; ///< The records have had room for so many, which need no counting.
} bk_hits;

/// How a step's positions reach a device.
typedef struct {
    bk_buffer points; ///< The caller's start and end, packed, each in its own precision.
    bk_buffer thicknesses, frictions, summaries;
    bk_motion_input input; ///< The step, with its views on the host's copy of `points`.
} bk_staging;

enum { BK_MOST_MARKS = 32 };

/// A change of stage that a device had not reached when the host did.
typedef struct {
    void *event;
    bk_stage before, after;
} bk_stage_mark;

typedef struct {
    bk_stage stage; ///< The one whose clock is running,
    double since;   ///< and since when.
    double setup_seconds;
    bool is_setting_up; ///< Charges every stage to the set-up.
    uint32_t mark_count;
    bk_stage_mark marks[BK_MOST_MARKS];
} bk_clocks;

/// For each vertex, the edges that are close to it along the surface, at the given thickness.
typedef struct {
    bk_buffer starts, edges;
    double thickness;
    bool is_current, has_any;
} bk_surface;

/// Runs of equal keys among sorted ones; see kernels/groups.h.
typedef struct {
    bk_sorter sorter;
    bk_buffer group_of, starts;
    uint32_t count, member_count;
} bk_groups;

typedef struct {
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
    uint32_t *reported; ///< Host memory for the result's lists of vertices.
} bk_response;

/// What distances and rays keep from call to call.
typedef struct {
    bk_buffer objects, is_loose, senses, points, directions, answers, bounds;
    bk_sorter sorter;
    uint32_t object; ///< The one that is active in the trees, or BK_NONE for all.
    bool has_loose, limits_visits, is_between_objects;
    uint32_t halvings; ///< Of a batch, for the next launch of walks.
    uint64_t visits;   ///< Steps of walks beyond BK_FREE_STEPS each, since they were limited.
} bk_nearest;

struct bk_scene {
    bk_context *context;
    bk_engine *engine;
    bk_workspace workspace;

    uint32_t vertex_count, starts[BK_KINDS + 1];
    bk_vec *rest;
    uint32_t *first_states; ///< NULL unless the engine keeps copies.
    uint32_t *leaders;      ///< NULL unless some vertices are welded; `welds` holds the same.
    uint32_t *originals; ///< For each triangle, the first with its corners; NULL if none repeats.
    bool *is_reversed;   ///< Beside `originals`: whether a triangle faces away from that first.
    uint32_t triangle_count;
    double *thickness, *friction; ///< Each NULL unless some vertex has its own.
    uint32_t *objects;            ///< Each vertex's; NULL if the caller gave none.
    size_t object_count;
    double largest_thickness;
    double mass_unit; ///< The mass whose inverse is stored as 1.
    bk_buffer primitives, inverse_masses, spacings, rules, freedoms, welds;

    bk_staging staging;
    bk_buffer paths, states, counters;
    bk_bounds bounds;
    bk_units units;
    bk_window window; ///< What the trees are fitted to.
    bool is_thick, is_padded, spares_surface;
    bk_trees trees;
    bk_list leaf_pairs, candidates, survivors;
    bk_surface surface;
    bk_hits hits;
    bk_response response;
    bk_nearest nearest;

    bk_result result;
    bk_clocks clocks;
};

static inline uint32_t bk_object_of_vertex(const bk_scene *scene, uint32_t vertex) {
    return scene->objects ? scene->objects[vertex] : 0;
}

// scene_options.c

bool bk_check_description(bk_view *rest, bk_triangles triangles, const bk_scene_options *options,
                          bk_error *error);

// welds.c

/// Welds coincident vertices or warns of them. A prescribed one leads those welded to it.
void bk_weld(bk_scene *scene, const bk_scene_options *options, const uint32_t *states, bool warns);

// step.c

/// Enters the context, empties the result and starts its clocks.
void bk_begin_step(bk_scene *scene);

/// Uploads the step, and makes every vertex active.
void bk_load_step(bk_scene *scene, const bk_motion_input *input);

void bk_activate_vertices(bk_scene *scene);

/// bk_fall_back, for a step: `do work(scene); while (bk_retry_step(scene));`.
bool bk_retry_step(bk_scene *scene);

bk_status bk_end_step(bk_scene *scene, bk_error *error);

void bk_clear_counters(bk_scene *scene, uint32_t first, uint32_t count);

/// All counters, valid until the next launch; zeros after a failure.
const uint32_t *bk_read_counters(bk_scene *scene);

// clocks.c

/// Charges the time so far to the running stage, starts another, and reports progress.
void bk_switch_stage(bk_scene *scene, bk_stage stage);

/// Waits for the backend, and brings the result's seconds up to date.
void bk_settle_clocks(bk_scene *scene);

// fallback.c

/// Makes the present call run where the scene lies. If that device is lost, the scene first moves
/// to the CPU path.
void bk_follow_context(bk_scene *scene);

// detect.c

/// Checks the views and the options, and fills in the rest of `input`.
void bk_run_detection(bk_scene *scene, bk_motion_input input, const bk_detect_options *options);

// staging.c

void bk_reserve_staging(bk_scene *scene);

/// Fills the paths from the input, wherever that lies, and returns their bounds.
bk_bounds bk_stage_paths(bk_scene *scene, const bk_motion_input *input);

/// Fills the host's copy of the paths, which must exist, from the last step that came from the
/// host.
void bk_restore_paths(bk_scene *scene);

// boxes.c

/// How many sums a fitting leaves in `measures`, at most.
uint32_t bk_most_measures(const bk_scene *scene);

/// Fits all boxes to the split vertices. If `measures`, also fetches the sums of their squared
/// sizes.
void bk_fit_boxes(bk_scene *scene, bool measures);

// trees.c

/// `slots` is NULL for trees without holes.
void bk_reserve_trees(bk_scene *scene, const uint32_t *slots);

/// Fits the trees to a new step, having built them if they are missing or have decayed.
void bk_update_trees(bk_scene *scene, bk_window window);

/// The same without waiting for a device. Whether the trees have decayed is left to the next two.
void bk_fit_trees(bk_scene *scene, bk_window window);

/// Notes whether they have, so that the next update builds them.
void bk_judge_trees(bk_scene *scene);

/// Builds them now if they have, and returns whether it did.
bool bk_renew_trees(bk_scene *scene);

/// bk_update_trees, for a query that needs only the faces' tree.
void bk_update_face_tree(bk_scene *scene, bk_window window);

void bk_refit_trees(bk_scene *scene, bk_window window);

// hubs.c

/// `degrees` counts each vertex's edges.
void bk_store_hubs(bk_scene *scene, const bk_primitive *primitives, const uint32_t *degrees);

// crowds.c

typedef enum {
    BK_NEAR_PAIRS,
    BK_COLLISIONS,
    BK_SOLVED_PAIRS,
    BK_COLLAPSED_PAIRS,
    BK_COLLAPSED_PAIRS_FOR_FIRST,
    BK_CONTACTS,
    BK_INTERSECTIONS,
    BK_TANGLES,
    BK_VISITS,
    BK_VISITS_BETWEEN_SOLIDS,
} bk_crowd;

uint64_t bk_limit_on(const bk_scene *scene, bk_crowd crowd);

/// Refuses the step, with its likely cause, if `count` is past the limit. False after any failure.
bool bk_check_crowd(bk_scene *scene, bk_crowd crowd, uint64_t count);

/// Refuses what the machine cannot hold, since a system that overcommits would kill the process.
void bk_check_machine(bk_scene *scene, uint64_t count, size_t size, const char *what);

/// Whether most free faces lie at one point, or all on one line, at the start or at the end.
bool bk_is_collapsed(bk_scene *scene);

/// Whether most free faces are slivers or points at the start.
bool bk_has_thin_faces(bk_scene *scene);

/// The mean length of the edges at rest, or infinity if none has any.
double bk_mean_spacing(bk_scene *scene);

// inherit.c

/// Reserves and fills the trees, if those of `old` are near enough.
void bk_inherit_trees(bk_scene *scene, const bk_primitive *primitives, bk_scene *old);

// search.c

/// Sizes the lists from what the budget leaves, so it comes after a scene's other reservations.
void bk_reserve_lists(bk_scene *scene);

size_t bk_longest_list(const bk_scene *scene);

void bk_resize_lists(bk_scene *scene, size_t capacity);

/// Allocates any list that a failed resizing has left without its memory.
void bk_hold_lists(bk_scene *scene);

/// A search for the pairs of primitives whose boxes overlap, in the trees as they are fitted.
typedef struct bk_search {
    bk_scene *scene;
    int askers, tree; ///< Kinds of primitive; vertices only ask.
    uint32_t stride;  ///< Only every so many leaves ask; 0: all.
    /// Else a pair is left out if it has one of the asker's first two corners on both sides.
    bool keeps_adjacent;
    /// Drains a batch from `scene->candidates`, in which each pair has its lesser primitive first.
    void (*take)(const struct bk_search *search, uint32_t count);
    void *data;
    bool is_crowded; ///< It is known that a device's lists cannot hold it at once.
} bk_search;

/// Uses BK_COUNTER_LISTED, and leaves the other counters to `take`.
void bk_run_search(const bk_search *search);

/// Gives state bits to the vertices of the edges and faces that cross at the start.
void bk_find_crossings(bk_scene *scene, uint32_t marks);

// descent.c

/// Whether the scene's device can search whole trees at once, if its lists are long enough.
bool bk_can_descend(const bk_scene *scene);

/// Queues one search, or two that differ only in their kinds, into `scene->candidates`. The lists'
/// counters must be zero.
void bk_descend_trees(const bk_search *search, const bk_search *second);

/// After a descent: whether any list was too short.
bool bk_has_overflowed(const bk_scene *scene, const uint32_t *counters);

/// Renews the trees or lengthens the lists, so that another descent may succeed. False if it can't.
bool bk_relieve_lists(bk_scene *scene, const uint32_t *counters);

// narrow_phase.c

/// The float filter and the double solver, and what they work on.
typedef struct {
    bk_engine *engine;
    const bk_buffer *primitives, *vertices, *paths, *near_starts, *near_edges;
    const bk_buffer *candidates, *survivors, *records;
    bk_buffer *counters;
    uint32_t capacity; ///< Of both lists of pairs.
    bool has_near, is_padded;
    double horizon, reach;
} bk_narrow_phase;

bk_narrow_phase bk_narrow_phase_of(bk_scene *scene);

/// Leaves those of `count` candidates that pass the filter among the survivors, and returns their
/// number. On a device the pairs may be of both kinds, here and in bk_solve_survivors.
uint32_t bk_filter_candidates(const bk_narrow_phase *phase, uint32_t count, bool is_edges);

/// Appends their hits to the records, which must have room. The candidates are lost.
void bk_solve_survivors(const bk_narrow_phase *phase, uint32_t count, bool is_edges);

/// The same two after a descent, on a device with doubles, with the counts left there. The solver
/// does nothing if there are more than `room` survivors.
void bk_queue_filter(const bk_narrow_phase *phase);
void bk_queue_solver(const bk_narrow_phase *phase, uint32_t room);

/// Solves what bk_queue_solver had to leave, by the counters. Returns whether there was any.
bool bk_finish_solver(const bk_narrow_phase *phase, uint32_t room, const uint32_t *counters);

// collect.c

/// A search for vertex-face and then edge-edge hits. Zeroed, it finds all collisions.
typedef struct {
    /// Appends the hits among `count` of `scene->survivors`; NULL: those that collide.
    void (*solve)(void *data, bk_scene *scene, uint32_t count, bool is_edges);
    /// If not NULL, learns the count of a crowd of hits before they are stored, and may fail.
    void (*make_room)(void *data, size_t count);
    void *data;
    uint32_t stride;      ///< As in bk_search.
    bool keeps_first;     ///< Only the earliest hit and the earliest that is not capped are needed.
    bool is_for_contacts; ///< The lower limit on those applies.
} bk_hit_search;

/// Fills `scene->hits` from the trees' window.
void bk_find_hits(bk_scene *scene, bk_hit_search search);

/// For a kernel with BK_SOLVE_ARGS.
#define BK_SOLVE_ARGUMENTS(scene, edges) \
    BK_SURFACE_ARGUMENTS(scene), \
        .pairs = &(scene)->survivors.pairs, .primitives = &(scene)->primitives, \
        .paths = &(scene)->paths, .hits = &(scene)->hits.records, .counters = &(scene)->counters, \
        .horizon = (scene)->window.to, .reach = (scene)->is_thick ? (scene)->window.reach : 0, \
        .is_edges = (edges)

// hits.c

void bk_hits_init(bk_hits *hits);

/// Makes room for `more` records.
void bk_hits_grow(bk_workspace *workspace, bk_hits *hits, uint32_t more);

/// A pair's key is bk_pair_key with this shift.
uint32_t bk_key_shift(const bk_scene *scene);

/// Leaves the records' canonical order in the sorter's values.
void bk_sort_hits(bk_scene *scene);

/// The earliest hit, and among equals the first in canonical order. Its time is infinity if there
/// is none.
bk_first_hit bk_earliest_hit(bk_scene *scene, bool skips_capped);

/// Gives the result the counts of the scene's hits.
void bk_count_hits(bk_scene *scene);

// columns.c

/// Makes the sorted hits the result's rows, with all columns in host memory.
void bk_describe(bk_scene *scene);

/// The same, with only the sets of columns `described` and, among them, `fetched`. A device has
/// delivered them after the next bk_finish. The others are late.
void bk_describe_some(bk_scene *scene, uint32_t described, uint32_t fetched);

/// Keeps what the host needs to compute the late columns of a bk_detect if the device is lost.
void bk_insure_columns(bk_scene *scene);

/// Gets the column if it is late. NULL if there are no rows, or if that fails.
const void *bk_result_column(const bk_result *result, int column);

/// Makes sure that the device's buffer holds the column.
void bk_describe_on_device(const bk_result *result, int column, bk_error *error);

// surface.c

void bk_update_surface(bk_scene *scene, double thickness);

#define BK_SURFACE_ARGUMENTS(scene) \
    .near_starts = &(scene)->surface.starts, .near_edges = &(scene)->surface.edges, \
    .has_near = (scene)->spares_surface && (scene)->surface.has_any

// wedges.c

/// About what bk_resolve takes before it has counted any contacts.
size_t bk_size_of_first_round(const bk_scene *scene);

// groups.c

/// Makes room for `count` keys and values in the sorter, which the caller then fills.
void bk_groups_grow(bk_scene *scene, bk_groups *groups, size_t count);

/// Sorts the keys and finds their runs. Above `shift` bits the keys are vertices; the vertex count
/// marks one to leave out.
void bk_find_groups(bk_scene *scene, bk_groups *groups, uint32_t count, uint32_t shift);

/// Adds up `response.rows`, one for each member, as far as bk_group_sum needs.
void bk_sum_groups(bk_scene *scene, const bk_groups *groups, uint32_t width);

#endif

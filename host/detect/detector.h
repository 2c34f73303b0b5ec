// Detection: from a step to its colliding pairs. The trees give candidates, a float filter leaves
// survivors, and a double solver finds the hits among those.
#ifndef BK_DETECT_DETECTOR_H
#define BK_DETECT_DETECTOR_H

#include "host/scene/result.h"
#include "kernels/programs/batches.h"
#include "trees.h"

BK_HITS_KERNELS(BK_DECLARE_KERNEL)
BK_BATCHES_KERNELS(BK_DECLARE_KERNEL)

/// A list of pairs that a stage fills in batches.
typedef struct {
    bk_buffer pairs;
    uint32_t capacity;
    double yields[2]; ///< Entries for each input item lately, for vertex-face and edge-edge pairs.
} bk_list;

/// The hits of a detection, and their rows for the caller.
typedef struct {
    bk_buffer records; ///< bk_hit, in the order in which they were found.
    bk_buffer firsts;  ///< bk_first_hit: the earliest of each run of records.
    bk_sorter sorter;  ///< Its values are the records in canonical order.
    bk_buffer columns[BK_COLUMN_COUNT];
    uint32_t count, vertex_face_count, capped_count;
    uint32_t dropped; ///< Hits of the last search that were counted, but are not among the records.
    uint32_t largest_crowd; ///< The records have had room for so many, which need no counting.
} bk_hits;

/// For each vertex, the edges that are close to it along the surface, at the given thickness.
typedef struct {
    bk_buffer starts, edges;
    double thickness;
    bool is_current, has_any;
} bk_surface;

/// Candidates that outlast a search; see kernels/detect/kept.h.
typedef struct {
    bk_buffer references; ///< bk_path, for each vertex.
    bk_buffer vertices;   ///< bk_split_vertex: the references as floats.
    bk_buffer marks;
    bk_buffer pairs[2]; ///< bk_kept_pair: vertex-face and edge-edge.
    uint32_t counts[2], generation;
    uint32_t batch;         ///< Where the one that a search is taking begins.
    uint32_t steps_without; ///< So many, this one included, keep no list.
    double reach;           ///< The largest of the windows that it serves.
    bool follows_step;      ///< The paths are now a further move, from where the step has ended.
} bk_kept_pairs;

/// It must not be moved while it is open.
typedef struct bk_detector {
    const bk_topology *topology;
    bk_context *context;
    bk_engine *engine;
    bk_workspace workspace;
    bk_step *step;    ///< The one that the trees were last fitted to,
    bk_window window; ///< and which part of it.
    bool is_padded;   ///< The boxes are larger than the rounded paths.
    bk_trees trees;
    const bk_buffer *fitted_to; ///< The vertices of the last bk_fit_boxes_to, if the boxes are its.
    bk_list leaf_pairs, candidates, survivors;
    bk_surface surfaces[2]; ///< Of the last two thicknesses, between which solvers alternate.
    bk_surface *surface;    ///< The step's.
    bk_hits hits;
} bk_detector;

// detect.c

/// Keeps the trees of `old`, which may be NULL, if its topology is near enough. The detector's
/// workspace must be released even if this fails.
void bk_open_detector(bk_detector *d, bk_step *step, bk_detector *old);

/// After a device has failed, or the workspace has left it: forgets what may be half done.
void bk_reset_detector(bk_detector *d);

/// Checks the views and the options, loads them into `step`, and finds its collisions.
void bk_run_detection(bk_detector *d, bk_step *step, bk_motion_input input,
                      const bk_detect_options *options, bk_result *result);

// trees.c

/// `slots` is NULL for trees without holes.
void bk_reserve_trees(bk_detector *d, const uint32_t *slots);

/// Fits the trees to a new step, having built them if they are missing or have decayed.
void bk_update_trees(bk_detector *d, bk_step *step, bk_window window);

/// The same without waiting for a device. Whether the trees have decayed is left to the next two.
void bk_fit_trees(bk_detector *d, bk_step *step, bk_window window);

/// Notes whether they have, so that the next update builds them.
void bk_judge_trees(bk_detector *d);

/// Builds them now if they have, and returns whether it did.
bool bk_renew_trees(bk_detector *d);

/// bk_update_trees, for a query that needs only the faces' tree. One that `is_quick` may only
/// search it once, and gets a rougher tree if there is none yet.
void bk_update_face_tree(bk_detector *d, bk_step *step, bk_window window, bool is_quick);

/// Fits them to the same step again, whose ends or states have changed, or to another part of it.
void bk_refit_trees(bk_detector *d, bk_window window);

/// Prepares the filter for a part of the step, and leaves the boxes as they are.
void bk_split_window(bk_detector *d, bk_window window);

// boxes.c

/// How many sums a fitting leaves in `measures`, at most.
uint32_t bk_most_measures(const bk_detector *d);

/// Fits all boxes to the split vertices. If `measures`, also fetches the sums of their squared
/// sizes.
void bk_fit_boxes(bk_detector *d, bool measures);

/// On the CPU path: fits them to other vertices and states. Since the last call with the same ones,
/// only active vertices may have changed.
void bk_fit_boxes_to(bk_detector *d, const bk_buffer *vertices, const bk_buffer *states);

/// bk_refit_trees, where only active vertices have moved since the trees were last fitted.
void bk_refit_active(bk_detector *d, bk_window window);
/// The split vertices that the boxes are fitted to.
const bk_buffer *bk_boxed_vertices(const bk_detector *d);

/// Part of each of these fittings, where the trees are oriented.
void bk_fit_oriented_boxes(bk_detector *d);

// slants.c

/// Samples the `count` pairs of leaves in the list. If oriented boxes would part most of their
/// candidates, the trees keep those until they are next built. Returns whether they now begin to.
bool bk_orient_if_slanted(bk_detector *d, uint32_t count);

// hubs.c

void bk_store_hubs(bk_detector *d);

// inherit.c

/// Reserves and fills the trees, if those of `old` are near enough.
void bk_inherit_trees(bk_detector *d, bk_detector *old);

// surface.c

/// Lists what is close along the surface at the step's thickness, unless that is done.
void bk_update_surface(bk_detector *d);

#define BK_SURFACE_ARGUMENTS(d) \
    .near_starts = &(d)->surface->starts, .near_edges = &(d)->surface->edges, \
    .has_near = (d)->step->spares_surface && (d)->surface->has_any

// search.c

/// Sizes the lists from what the budget leaves, so it comes after a scene's other reservations.
void bk_reserve_lists(bk_detector *d);

size_t bk_longest_list(const bk_detector *d);

void bk_resize_lists(bk_detector *d, size_t capacity);

/// Allocates any list that a failed resizing has left without its memory.
void bk_hold_lists(bk_detector *d);

/// A search for the pairs of primitives whose boxes overlap, in the trees as they are fitted.
typedef struct bk_search {
    bk_detector *detector;
    int askers, tree; ///< Kinds of primitive; vertices only ask.
    uint32_t stride;  ///< Only every so many leaves ask; 0: all.
    /// Else a pair is left out if it has one of the asker's first two corners on both sides.
    bool keeps_adjacent;
    /// Drains a batch from `d->candidates`, in which each pair has its lesser primitive first.
    void (*take)(const struct bk_search *search, uint32_t count);
    void *data;
    bool is_crowded;  ///< It is known that a device's lists cannot hold it at once.
    bool is_optional; ///< It is refused at once where another would count a crowd.
} bk_search;

#define BK_FILTER_ARGUMENTS(d) \
    .rules = (d)->step->rules, .has_rules = (d)->step->rules->storage.size > 0, \
    .exclusions = &(d)->topology->exclusions, \
    .has_exclusions = (d)->topology->exclusions.storage.size > 0

/// Uses BK_COUNTER_LISTED, and leaves the other counters to `take`.
void bk_run_search(const bk_search *search);

// kept.c

/// Empties the list, for a step whose windows have at most this reach.
void bk_forget_pairs(bk_kept_pairs *kept, double reach);

/// Takes the place of bk_refit_trees: makes the list complete for the active vertices in `window`.
/// Returns false if no list can be kept. Each primitive must be equally thick at all its corners.
bool bk_update_kept_pairs(bk_detector *d, bk_kept_pairs *kept, bk_window window);

/// Then this takes the place of bk_run_search, for either kind of pair that can collide. At one
/// instant, measuring a pair costs no more than filtering it. So there the filter is not prepared,
/// and a batch is a part of the list itself, from `kept->batch` on, with pairs that are not wanted.
void bk_search_kept_pairs(bk_kept_pairs *kept, const bk_search *search);

// descent.c

/// Whether the detector's device can search whole trees at once, if its lists are long enough.
bool bk_can_descend(const bk_detector *d);

/// Queues one search, or two that differ only in their kinds, into `d->candidates`. The lists'
/// counters must be zero.
void bk_descend_trees(const bk_search *search, const bk_search *second);

/// After a descent: whether any list was too short.
bool bk_has_overflowed(const bk_detector *d, const uint32_t *counters);

/// Renews the trees or lengthens the lists, so that another descent may succeed. False if it can't.
bool bk_relieve_lists(bk_detector *d, const uint32_t *counters);

// narrow_phase.c

/// The float filter and the double solver, and what they work on.
typedef struct {
    bk_engine *engine;
    const bk_buffer *primitives, *vertices, *paths, *near_starts, *near_edges;
    const bk_buffer *candidates, *survivors, *records;
    bk_buffer *counters;
    uint32_t capacity; ///< Of both lists of pairs.
    bool has_near, is_padded;
    bool is_loose; ///< On the CPU path: as in filter_pairs.
    double horizon, reach;
} bk_narrow_phase;

bk_narrow_phase bk_narrow_phase_of(bk_detector *d);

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
    /// Appends the hits among `count` of `d->survivors`; NULL: those that collide.
    void (*solve)(void *data, bk_detector *d, uint32_t count, bool is_edges);
    /// If not NULL, learns the count of a crowd of hits before they are stored, and may fail.
    void (*make_room)(void *data, size_t count);
    void *data;
    bk_kept_pairs *kept;           ///< If not NULL, the candidates come from here.
    uint32_t stride;               ///< As in bk_search.
    bool skips_faces, skips_edges; ///< At most one: leaves out vertex-face or edge-edge pairs.
    bool solves_both_kinds;        ///< On a device with doubles, `solve` can take them together.
    bool keeps_first;     ///< Only the earliest hit and the earliest that is not capped are needed.
    bool is_for_contacts; ///< The lower limit on those applies.
} bk_hit_search;

/// Fills `d->hits` from the trees' window.
void bk_find_hits(bk_detector *d, bk_hit_search search);

/// For a kernel with BK_SOLVE_ARGS.
#define BK_SOLVE_ARGUMENTS(d, edges) \
    BK_SURFACE_ARGUMENTS(d), \
        .pairs = &(d)->survivors.pairs, .primitives = &(d)->topology->primitives, \
        .paths = &(d)->step->paths, .hits = &(d)->hits.records, .counters = &(d)->step->counters, \
        .horizon = (d)->window.to, .reach = (d)->step->is_thick ? (d)->window.reach : 0, \
        .is_edges = (edges)

// hits.c

void bk_hits_init(bk_hits *hits);

/// Makes room for `more` records.
void bk_hits_grow(bk_workspace *workspace, bk_hits *hits, uint32_t more);

/// Leaves the records' canonical order in the sorter's values.
void bk_sort_hits(bk_detector *d);

/// The earliest hit, and among equals the first in canonical order. Its time is infinity if there
/// is none.
bk_first_hit bk_earliest_hit(bk_detector *d, bool skips_capped);

/// Gives the result the counts of the detector's hits.
void bk_count_hits(bk_detector *d, bk_result *result);

// columns.c

/// Makes the sorted hits the result's rows, with all columns in host memory.
void bk_describe(bk_detector *d, bk_result *result);

/// The same, with only the sets of columns `described` and, among them, `fetched`. A device has
/// delivered them after the next bk_finish. The others are late.
void bk_describe_some(bk_detector *d, bk_result *result, uint32_t described, uint32_t fetched);

/// Keeps what the host needs to compute the late columns of a bk_detect if the device is lost.
void bk_insure_columns(bk_detector *d, bk_result *result);

/// Gets the column if it is late. NULL if there are no rows, or if that fails.
const void *bk_result_column(const bk_result *result, int column);

/// Makes sure that the device's buffer holds the column.
void bk_describe_on_device(const bk_result *result, int column, bk_error *error);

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

uint64_t bk_limit_on(const bk_topology *topology, bk_crowd crowd);

/// Refuses the step, with its likely cause, if `count` is past the limit. False after any failure.
bool bk_check_crowd(bk_detector *d, bk_crowd crowd, uint64_t count);

/// Whether most free faces lie at one point, or all on one line, at the start or at the end.
bool bk_is_collapsed(bk_detector *d);

/// Whether most free faces are slivers or points at the start.
bool bk_has_thin_faces(bk_detector *d);

#endif

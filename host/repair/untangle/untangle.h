// The parts of bk_untangle. Searches run on the backend. What decides the pushes and spreads them
// walks the mesh's graph, on the host and in a fixed order.
#ifndef BK_REPAIR_UNTANGLE_UNTANGLE_H
#define BK_REPAIR_UNTANGLE_UNTANGLE_H

#include "host/query/intersections/tangles.h"
#include "host/respond/response.h"

/// The work of bk_untangle. Returns what is left, or NULL after a failure.
bk_tangles *bk_run_untangling(bk_responder *responder, bk_view positions,
                              const bk_untangle_options *options, bk_output untangled);

/// A sheet is a set of faces that hang together across edges with two faces each.
typedef struct {
    bk_elements mesh;
    bk_adjacency neighbours; ///< For each vertex: the other end of each edge, and that edge.
    uint32_t *face_edges;    ///< Three a face, from each corner to the next; or BK_NONE.
    uint32_t *sheet_of;      ///< Each face's sheet, named by its first face.
    bool *is_flipped;        ///< Whether a face runs against its sheet.
    bool *is_border;         ///< By edge: it does not have two faces.
    bool *is_obstacle;       ///< By sheet: all its vertices are prescribed.
    bool *is_closed;         ///< By sheet. An obstacle may have small holes.
    bool *has_volume;        ///< By sheet: it is closed, and not flat.
    /// By sheet: others belong before it. Otherwise a closed one is oriented outwards.
    bool *is_sided;
    bool *is_hollow;      ///< By sheet: it is closed, and others belong inside.
    bool *is_worn;        ///< By sheet: it is a body with a garment on.
    bool *is_interlocked; ///< By sheet: shrinking its curves did not part it from another.
    bk_vec *centres;      ///< By sheet: the mean of its corners.
    double *edge_lengths; ///< The mean length of each vertex's edges.
} bk_sheets;

/// Asks that the weighted sum of some vertices' moves be at least `distance` along `direction`.
typedef struct {
    uint32_t vertices[6], count;
    double weights[6];
    bk_vec direction;
    double distance;
} bk_push;

typedef struct {
    const bk_topology *topology;
    bk_engine *engine;
    bk_detector *detector;
    bk_responder *responder;
    bk_step *step;
    bk_result *result;   ///< Of its last resolution.
    bk_face_pairs found; ///< The faces that intersect at `places`.
    bk_arena memory;     ///< Of the sheets, and of the arrays with an entry for each vertex.
    bk_sheets sheets;
    bool is_float;                         ///< The output is.
    uint64_t most_pairs, pairs_since_best; ///< Pushed in any one round, and in all since the best.
    uint32_t round, first_round;           ///< The second is that of the present attempt.
    bk_vec *given, *places; ///< The input, and the present positions in the output's precision.
    bk_vec *lifted;         ///< Where each attempt starts.
    double *inverse_masses; ///< 0 for a prescribed vertex.
    uint32_t *states;       ///< Active where a vertex was pushed or moved in the last round.
    uint32_t *ages;         ///< The rounds in which each vertex has been pushed.
    /// The vertices of the parts that poke through, each part from its curve inwards, and for each
    /// vertex its place in that list from 1 on, or 0.
    uint32_t *wrong, *wrong_ranks, wrong_count;
    bk_push *pushes;
    size_t push_count, push_capacity;
    bool pushes_gaps; ///< They part close pairs, rather than ones that intersect.
} bk_untangling;

/// Safe from overflow and underflow.
static inline double bk_safe_length(bk_vec v) {
    const double scale = bk_unit_scale(bk_vec_largest(v));
    return bk_vec_length(bk_vec_scale(v, scale)) / scale;
}

// untangle.c

/// Fills `found` at the present positions, among the active vertices, and returns its count.
uint32_t bk_find_intersections(bk_untangling *u);

// sheets.c

/// `memory` owns their arrays.
bk_sheets bk_sheets_of(bk_arena *memory, const bk_topology *topology, const bk_vec *places,
                       double scale, bk_untangle_side side);

/// By the face's sheet; zero if it has no area.
bk_vec bk_oriented_normal(const bk_sheets *sheets, const bk_vec *places, uint32_t face);

// seams.c

/// Exporters cut a body open wherever its texture or its normals have a seam. This gives the mesh,
/// in `memory`, with the coincident vertices of the obstacles' borders joined. False if there are
/// none.
bool bk_weld_obstacle_seams(bk_arena *memory, const bk_topology *topology, const bk_sheets *sheets,
                            const bk_vec *places, bk_elements *welded);

// sunk.c

/// Finds the bodies that are worn, and writes the input with the shallow parts that have sunk into
/// an obstacle laid on its surface. `found` must be of the input. True if any moved.
bool bk_lift_sunk_parts(bk_untangling *u, bk_vec *lifted);

// feet.c

/// The point of a sheet that is nearest to another point.
typedef struct {
    uint32_t face;
    bool is_on_border;
    bk_vec offset; ///< From the other point to this one.
    bk_vec normal;
    double depth; ///< The offset's length; negative before the sheet.
} bk_sheet_foot;

/// The faces around each vertex, in `memory`.
bk_adjacency bk_vertex_faces(const bk_untangling *u, bk_arena *memory);

/// Within one face, at the input's positions.
bk_sheet_foot bk_foot_on_face(const bk_untangling *u, uint32_t face, bk_vec point);

/// Walks over the sheet from `face` while that leads nearer. So a body's other parts do not
/// mislead it, even where they pass through this one.
bk_sheet_foot bk_walk_to_foot(const bk_untangling *u, const bk_adjacency *vertex_faces,
                              uint32_t face, bk_vec point);

// sides.c

/// Which side of an intersection is the wrong one, for one face of a pair.
typedef struct {
    uint32_t trace; ///< The least half, 2 row + face, of the same curve on the same surface.
    /// Positive where the wrong part lies before the other face, and negative behind it. Its size
    /// tells the evidence: below 1 a guess, else one of the following.
    double side;
    uint32_t open_ends; ///< A bit for each end of the segment that is on a border of this sheet.
} bk_crossing_side;

#define BK_SIDE_ENCLOSED 1.0
#define BK_SIDE_BY_BODY 4.0

/// Two for each pair, in `memory`. `normals` has the same order. Lists `wrong`.
bk_crossing_side *bk_find_sides(bk_untangling *u, bk_arena *memory, const bk_vec *normals);

// contours.c

/// Whether the pair crosses in general position, so that it continues a curve.
static inline bool bk_is_transversal(const bk_meeting *meeting) {
    return meeting->kind == BK_MEETING_CROSSES && meeting->causes[0] != BK_AT_BORDERS &&
           meeting->causes[1] != BK_AT_BORDERS;
}

/// Lists a push for each of the described pairs.
void bk_push_contours(bk_untangling *u);

// gaps.c

/// Detects the pairs within the thickness at the present positions, and returns their count.
/// The vertices' own thicknesses count if `is_thick`.
uint32_t bk_find_close_pairs(bk_untangling *u, double thickness, bool is_thick);

/// Lists a push for each of them.
void bk_push_close_pairs(bk_untangling *u);

/// Gives `tangles` their vertices.
void bk_list_close_vertices(bk_untangling *u, bk_tangles *tangles);

// moves.c

/// Empties the list of pushes and makes room; false after a failure.
bool bk_begin_pushes(bk_untangling *u, size_t count, bool are_gaps);

void bk_weigh_vertex(bk_push *push, uint32_t vertex, double weight);

/// The least push that parts things near a vertex, well above the output's rounding.
double bk_least_push(const bk_untangling *u, uint32_t vertex);

/// A direction in the unit cube that depends only on the seed and the round.
bk_vec bk_random_direction(const bk_untangling *u, uint64_t seed);

/// The nearest point that the output can hold.
bk_vec bk_storable_point(const bk_untangling *u, bk_vec x);

/// Writes the present positions plus a smooth move that meets the pushes. `moved` may be them.
void bk_apply_pushes(bk_untangling *u, bk_vec *moved);

/// Puts welded vertices where their leaders are.
void bk_follow_leaders(const bk_untangling *u, bk_vec *places);

/// Writes positions whose offsets from the input are smoother and smaller than the present ones.
void bk_relax_offsets(const bk_untangling *u, int sweeps, bk_vec *relaxed);

#endif

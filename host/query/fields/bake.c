// Baking a field, a level at a time. As in Frisken, Perry, Rockwood and Jones's adaptive fields, a
// cell is split if its corners fail to predict the points halfway between them. One that passes
// keeps those points too, which leaves room for the error that they did not show.
#include "field.h"

/// Beyond the band, the error may grow by this share of the further distance.
#define SLACKENING 0.1

enum {
    LEAST_DEPTH = 2,
    MOST_CELLS = 1 << 22,
    PARENTS_AT_ONCE = 512,
    NEW_POINTS = 5 * 5 * 5 - 3 * 3 * 3, ///< Among the bricks of a cell's children.
};

typedef struct {
    uint32_t corner[3]; ///< In sides of its own.
    bk_brick brick;
} cell;

/// The cells of a level are the last nodes so far, in order.
typedef struct {
    bk_field *field;
    bk_nearest *nearest;
    double tolerance, band; ///< In sides of the cube, as bricks are.
    cell *cells;            ///< Of the present level, which is at `depth`.
    uint32_t *nodes;        ///< The octree so far; see BK_IS_BRICK.
    bk_brick *bricks;       ///< Of its leaves.
    size_t cell_count, node_count, brick_count;
    uint32_t depth;
    bk_vec *points;    ///< Room for one batch of samples,
    double *distances; ///< and for their values.
} octree_builder;

/// Point k of a lattice with `intervals` along each side of a cell.
static bk_vec point_of(const octree_builder *b, const cell *c, int k, int intervals) {
    const bk_field_info *info = &b->field->info;
    double axes[3];
    for (int axis = 0; axis < 3; axis++, k /= intervals + 1) {
        const double place = c->corner[axis] + (double)(k % (intervals + 1)) / intervals;
        axes[axis] = info->low[axis] + info->side * (place / (1u << b->depth));
    }
    return bk_vec_of(axes[0], axes[1], axes[2]);
}

static void measure(const octree_builder *b, size_t count) {
    bk_find_distances(b->nearest, b->points, count, b->field->info.is_signed, b->distances);
    for (size_t k = 0; k < count; k++) b->distances[k] /= b->field->info.side;
}

/// A distance changes no faster than the place, unless its sign flips away from any surface.
static bool has_false_sign(const octree_builder *b, const float *at) {
    const double most = 0.5 / (1u << b->depth) + b->tolerance;
    for (int k = 0; k < 27; k++)
        for (int step = 1; step < 27; step *= 3)
            if (k / step % 3 < 2 && fabs((double)at[k] - at[k + step]) > most) return true;
    return false;
}

static bool needs_split(const octree_builder *b, const float *at) {
    double error = 0, nearest = INFINITY;
    for (int k = 0; k < 27; k++) {
        const int x = k % 3, y = k / 3 % 3, z = k / 9;
        const double guess = bk_trilinear(at, 2, bk_vec_of(x / 2.0, y / 2.0, z / 2.0)).distance;
        error = bk_max(error, fabs(guess - at[k]));
        nearest = bk_min(nearest, fabsf(at[k]));
    }
    // No place in a cell is half a side from all of its points.
    const double side = 1.0 / (1u << b->depth), excess = bk_max(nearest - side / 2 - b->band, 0);
    return b->depth < LEAST_DEPTH ||
           (side > b->tolerance && error > b->tolerance + SLACKENING * excess);
}

static bool is_inherited(int k) {
    return k % 5 % 2 == 0 && k / 5 % 5 % 2 == 0 && k / 25 % 2 == 0;
}

static void fill_children(const cell *parent, const double *fresh, cell *children) {
    float lattice[125];
    for (int k = 0, old = 0; k < 125; k++)
        lattice[k] = is_inherited(k) ? parent->brick.at[old++] : (float)*fresh++;
    for (uint32_t octant = 0; octant < 8; octant++) {
        const uint32_t offset[3] = {octant % 2, octant / 2 % 2, octant / 4};
        const float *first = lattice + 2 * offset[0] + 10 * offset[1] + 50 * offset[2];
        for (int axis = 0; axis < 3; axis++)
            children[octant].corner[axis] = 2 * parent->corner[axis] + offset[axis];
        for (int k = 0; k < 27; k++)
            children[octant].brick.at[k] = first[k % 3 + 5 * (k / 3 % 3) + 25 * (k / 9)];
    }
}

/// Replaces the cells by their children.
static void split_cells(octree_builder *b) {
    bk_engine *engine = b->nearest->engine;
    // The children's bricks are copied once more while their cells still exist.
    const size_t size = 9 * b->cell_count * (sizeof(cell) + sizeof(bk_brick)) +
                        2 * b->brick_count * sizeof(bk_brick);
    cell *children =
        bk_expect(engine, size) ? bk_new(engine, 8 * b->cell_count, sizeof *children) : NULL;
    for (size_t first = 0; children && first < b->cell_count && bk_is_ok(engine);
         first += PARENTS_AT_ONCE) {
        const size_t count = BK_MIN(b->cell_count - first, PARENTS_AT_ONCE);
        bk_vec *point = b->points;
        for (size_t p = first; p < first + count; p++)
            for (int k = 0; k < 125; k++)
                if (!is_inherited(k)) *point++ = point_of(b, &b->cells[p], k, 4);
        measure(b, count * NEW_POINTS);
        for (size_t p = 0; p < count; p++)
            fill_children(&b->cells[first + p], b->distances + p * NEW_POINTS,
                          children + 8 * (first + p));
    }
    bk_free(engine->heap, b->cells);
    b->cells = children;
    b->cell_count = children ? 8 * b->cell_count : 0;
    b->depth++;
}

/// Gives each cell a node, and keeps only those that have to be split.
static bool sort_cells(octree_builder *b) {
    bk_engine *engine = b->nearest->engine;
    b->nodes = bk_enlarge(engine, b->nodes, b->node_count, b->cell_count, sizeof *b->nodes);
    b->bricks = bk_enlarge(engine, b->bricks, b->brick_count, b->cell_count, sizeof *b->bricks);
    if (!b->nodes || !b->bricks) return true;
    const size_t first_child = b->node_count + b->cell_count;
    size_t parents = 0;
    for (const cell *c = b->cells; c < b->cells + b->cell_count; c++) {
        if (b->field->info.is_signed && has_false_sign(b, c->brick.at)) return false;
        if (needs_split(b, c->brick.at)) {
            b->nodes[b->node_count++] = (uint32_t)(first_child + 8 * parents);
            b->cells[parents++] = *c;
        } else {
            b->nodes[b->node_count++] = BK_IS_BRICK | (uint32_t)b->brick_count;
            b->bricks[b->brick_count++] = c->brick;
        }
    }
    b->cell_count = parents;
    if (b->brick_count + 8 * parents > MOST_CELLS)
        bk_fail(&engine->error, BK_ERROR_INPUT, "a tolerance of %g needs more than %d cells",
                b->field->info.tolerance, MOST_CELLS);
    return true;
}

static bool bake(octree_builder *b) {
    const bk_engine *engine = b->nearest->engine;
    for (int k = 0; k < 27; k++) b->points[k] = point_of(b, b->cells, k, 2);
    measure(b, 27);
    for (int k = 0; k < 27; k++) b->cells->brick.at[k] = (float)b->distances[k];
    while (bk_is_ok(engine)) {
        if (!sort_cells(b)) return false;
        if (b->cell_count == 0 || !bk_is_ok(engine)) break;
        split_cells(b);
    }
    bk_field *field = b->field;
    const size_t node_bytes = b->node_count * sizeof *b->nodes,
                 brick_bytes = b->brick_count * sizeof *b->bricks;
    bk_store(&field->workspace, &field->nodes, b->nodes, node_bytes);
    bk_store(&field->workspace, &field->bricks, b->bricks, brick_bytes);
    field->info.cells = b->brick_count;
    field->info.bytes = node_bytes + brick_bytes;
    field->info.depth = b->depth;
    return true;
}

bool bk_bake_field(bk_field *field, bk_nearest *nearest, double band) {
    bk_engine *engine = nearest->engine;
    octree_builder b = {.field = field,
                        .nearest = nearest,
                        .tolerance = field->info.tolerance / field->info.side,
                        .band = band / field->info.side,
                        .cells = bk_new(engine, 1, sizeof(cell)),
                        .cell_count = 1,
                        .points = bk_new(engine, PARENTS_AT_ONCE, sizeof(bk_vec[NEW_POINTS])),
                        .distances = bk_new(engine, PARENTS_AT_ONCE, sizeof(double[NEW_POINTS]))};
    const bool is_consistent = !b.cells || !b.points || !b.distances || bake(&b);
    void *memory[] = {b.cells, b.nodes, b.bricks, b.points, b.distances};
    for (size_t k = 0; k < sizeof memory / sizeof *memory; k++) bk_free(engine->heap, memory[k]);
    return is_consistent;
}

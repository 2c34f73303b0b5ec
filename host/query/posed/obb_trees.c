// Builds each object's tree from the top down: a box lies in the plane that fits its primitives
// best, and these are parted at medians. Every system builds the same tree.
#include "posed.h"

#include "host/base/split.h"
#include "kernels/math/eigen.h"
#include "kernels/math/turn.h"

/// Axes are chosen from a sample of about so many primitives, among so many directions in a plane.
enum { SAMPLE_SIZE = 1024, DIRECTIONS = 16 };

typedef struct {
    bk_vec corners[3];
    uint32_t primitive;
} obb_item;

typedef struct {
    bk_obb_node *nodes;
    uint32_t node_count;
    bk_indexed_point *centres; ///< Room for all items,
    obb_item *spare;           ///< and for a copy.
    double cosines[DIRECTIONS], sines[DIRECTIONS];
} obb_builder;

/// Into how many children `count` items part. As few as keep the tree low, so that nodes are full.
static uint32_t children_of(uint32_t count) {
    uint32_t capacity = 1;
    while (8 * (uint64_t)capacity < count) capacity *= 8;
    return (count + capacity - 1) / capacity;
}

/// How many of them the first half of the children takes: whole leaves of eight, if they hold any.
static uint32_t first_half_of(uint32_t count, uint32_t children) {
    const uint32_t unit = count > children ? 8 : 1;
    return (uint32_t)((uint64_t)((count + unit - 1) / unit) * (children / 2) / children) * unit;
}

static uint32_t nodes_below(uint32_t count, uint32_t children) {
    if (children == 1) return count > 1 ? 1 + nodes_below(count, children_of(count)) : 0;
    const uint32_t half = first_half_of(count, children);
    return nodes_below(half, children / 2) + nodes_below(count - half, children - children / 2);
}

static uint32_t stride_of(uint32_t count) {
    return count / SAMPLE_SIZE | 1;
}

/// The principal axes of the corners, with the thinnest last.
static void fit_plane(const obb_item *items, uint32_t count, uint32_t stride, bk_vec *axes) {
    bk_vec sum = {0}, squares = {0}, products = {0};
    double corners = 0;
    for (uint32_t k = 0; k < count; k += stride)
        for (int c = 0; c < 3; c++, corners++) {
            const bk_vec x = bk_vec_sub(items[k].corners[c], items->corners[0]);
            sum = bk_vec_add(sum, x);
            squares = bk_vec_add(squares, bk_vec_of(x.x * x.x, x.y * x.y, x.z * x.z));
            products = bk_vec_add(products, bk_vec_of(x.x * x.y, x.x * x.z, x.y * x.z));
        }
    const bk_vec mean = bk_vec_scale(sum, 1 / corners);
    bk_square m, vectors;
    m.at[0][0] = squares.x - sum.x * mean.x;
    m.at[1][1] = squares.y - sum.y * mean.y;
    m.at[2][2] = squares.z - sum.z * mean.z;
    m.at[0][1] = products.x - sum.x * mean.y;
    m.at[0][2] = products.y - sum.x * mean.z;
    m.at[1][2] = products.z - sum.y * mean.z;
    bk_diagonalise(&m, 3, &vectors);
    const int thinner = m.at[1][1] < m.at[0][0],
              thinnest = m.at[2][2] < m.at[thinner][thinner] ? 2 : thinner;
    for (int k = 0; k < 3; k++) axes[k] = bk_vec_at(vectors.at[(thinnest + 1 + k) % 3]);
}

/// Within the plane they make the least rectangle, since the principal
/// axes of a square patch may as well be its diagonals.
static void find_axes(const obb_builder *b, const obb_item *items, uint32_t count, bk_vec *axes) {
    const uint32_t stride = stride_of(count);
    fit_plane(items, count, stride, axes);
    const bk_vec u = axes[0], v = axes[1];
    double low[DIRECTIONS] = {0}, high[DIRECTIONS] = {0};
    for (uint32_t k = 0; k < count; k += stride)
        for (int c = 0; c < 3; c++) {
            const bk_vec x = bk_vec_sub(items[k].corners[c], items->corners[0]);
            const double along = bk_vec_dot(x, u), across = bk_vec_dot(x, v);
#pragma GCC unroll 1
            for (int d = 0; d < DIRECTIONS; d++) {
                const double place = along * b->cosines[d] + across * b->sines[d];
                low[d] = bk_min(low[d], place);
                high[d] = bk_max(high[d], place);
            }
        }
    int best = 0;
    double least = INFINITY;
    for (int d = 0; d < DIRECTIONS / 2; d++) {
        const int normal = d + DIRECTIONS / 2;
        const double length = high[d] - low[d], width = high[normal] - low[normal];
        if (length * width < least) best = d;
        least = bk_min(length * width, least);
    }
    axes[0] = bk_vec_step(bk_vec_scale(u, b->cosines[best]), v, b->sines[best]);
    axes[1] = bk_vec_step(bk_vec_scale(v, b->cosines[best]), u, -b->sines[best]);
    for (int k = 0; k < 3; k++)
        axes[k] = bk_vec_of(bk_round_to_float(axes[k].x), bk_round_to_float(axes[k].y),
                            bk_round_to_float(axes[k].z));
}

static double component(bk_vec v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static void fit_box(const obb_item *items, uint32_t count, const bk_vec *axes, bk_obb_node *node,
                    uint32_t slot) {
    const bk_vec origin = items->corners[0];
    double low[3] = {0}, high[3] = {0}, size = 0;
    for (uint32_t k = 0; k < count; k++)
        for (int c = 0; c < 3; c++)
            for (int axis = 0; axis < 3; axis++) {
                const double x = bk_vec_dot(axes[axis], bk_vec_sub(items[k].corners[c], origin));
                low[axis] = bk_min(low[axis], x);
                high[axis] = bk_max(high[axis], x);
            }
    bk_vec centre = origin;
    for (int axis = 0; axis < 3; axis++) {
        centre = bk_vec_step(centre, axes[axis], (low[axis] + high[axis]) / 2);
        size += (high[axis] - low[axis]) / 2;
    }
    // A box's thickness blurs a distance far more than its length does.
    node->bulk[slot] = count == 1 ? -1 : high[2] - low[2] + size / 8;
    node->slots |= 1u << slot;
    for (int axis = 0; axis < 3; axis++) {
        node->centre[axis][slot] = component(centre, axis);
        node->radius[axis][slot] = (high[axis] - low[axis]) / 2 + BK_OBB_SKEW * size;
        for (int k = 0; k < 3; k++) node->axis[axis][k][slot] = (float)component(axes[axis], k);
    }
}

/// Brings the first `half` to the front, across the axis on which their centres spread most. That
/// need not be the box's longest: slivers side by side are all level on it.
static void split_items(const obb_builder *b, obb_item *items, uint32_t count, uint32_t half,
                        const bk_vec *axes) {
    for (uint32_t k = 0; k < count; k++) {
        const bk_vec *x = items[k].corners, sum = bk_vec_add(bk_vec_add(x[0], x[1]), x[2]);
        b->centres[k] = (bk_indexed_point){
            {bk_vec_dot(axes[0], sum), bk_vec_dot(axes[1], sum), bk_vec_dot(axes[2], sum)}, k};
    }
    bk_split_points(b->centres, count, half);
    memcpy(b->spare, items, count * sizeof *items);
    for (uint32_t k = 0; k < count; k++) items[k] = b->spare[b->centres[k].index];
}

/// Parts the items among `children` boxes from `box` on, and builds all below those.
static void make_boxes(obb_builder *b, obb_item *items, uint32_t count, uint32_t box,
                       uint32_t children) {
    bk_vec axes[3];
    if (children == 1 || count > children) find_axes(b, items, count, axes);
    if (children == 1) {
        bk_obb_node *node = b->nodes + box / 8;
        fit_box(items, count, axes, node, box % 8);
        node->child[box % 8] = count == 1 ? BK_OBB_PRIMITIVE | items->primitive : b->node_count;
        if (count == 1) return;
        box = 8 * b->node_count++;
        children = children_of(count);
    }
    const uint32_t half = first_half_of(count, children);
    if (count > children) split_items(b, items, count, half, axes);
    make_boxes(b, items, half, box, children / 2);
    make_boxes(b, items + half, count - half, box + children / 2, children - children / 2);
}

/// The faces, rods and loose points, by object. Those of object k end at `ends[k]`.
static obb_item *list_items(const bk_topology *topology, uint32_t *ends, bk_arena *memory) {
    const bk_primitive *primitives = bk_stored(&topology->primitives);
    const uint8_t *is_loose = bk_arena_adopt(memory, bk_flag_loose_edges(topology));
    const uint32_t first_edge = topology->starts[BK_EDGES];
    obb_item *items = NULL;
    for (int pass = 0; pass < 2 && !memory->has_failed; pass++) {
        for (uint32_t p = topology->starts[BK_FACES]; p < topology->starts[BK_KINDS]; p++) {
            if (p >= first_edge && !is_loose[p - first_edge]) continue;
            const uint32_t *v = primitives[p].corner,
                           at = ends[bk_object_of_vertex(topology, v[0])]++;
            const bk_vec *rest = topology->rest;
            if (items) items[at] = (obb_item){{rest[v[0]], rest[v[1]], rest[v[2]]}, p};
        }
        if (items) break;
        uint32_t total = 0;
        for (size_t k = 0; k < topology->object_count; k++) {
            total += ends[k];
            ends[k] = total - ends[k];
        }
        BK_TAKE(memory, items, total);
    }
    return items;
}

static void find_spreads(const bk_topology *topology, bk_spread *spreads) {
    memset(spreads, 0, topology->object_count * sizeof *spreads);
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        bk_spread *own = spreads + bk_object_of_vertex(topology, v);
        own->centre = bk_vec_step(own->centre, bk_vec_sub(topology->rest[v], own->centre),
                                  1.0 / ++own->count);
    }
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        bk_spread *own = spreads + bk_object_of_vertex(topology, v);
        const double distance = bk_vec_length(bk_vec_sub(topology->rest[v], own->centre));
        own->reach = bk_max(own->reach, distance);
        own->gyration += distance * distance * (2.0 / 3) / own->count;
    }
    for (size_t k = 0; k < topology->object_count; k++)
        spreads[k].gyration = sqrt(spreads[k].gyration);
}

static void build(bk_posed *posed, obb_item *items, const uint32_t *ends, bk_arena *memory) {
    const bk_topology *topology = posed->topology;
    const uint32_t objects = (uint32_t)topology->object_count, roots = (objects + 7) / 8;
    size_t count = roots;
    for (uint32_t k = 0; k < objects; k++) count += nodes_below(ends[k] - (k ? ends[k - 1] : 0), 1);
    bk_reserve(&posed->workspace, &posed->nodes, count * sizeof(bk_obb_node));
    bk_reserve(&posed->workspace, &posed->spreads, objects * sizeof(bk_spread));
    bk_store(&posed->workspace, &posed->rest, topology->rest,
             topology->vertex_count * sizeof(bk_vec));
    obb_builder b = {bk_host_memory(topology->engine, &posed->nodes), .node_count = roots};
    bk_spread *spreads = bk_host_memory(topology->engine, &posed->spreads);
    BK_TAKE(memory, b.centres, ends[objects - 1]);
    BK_TAKE(memory, b.spare, ends[objects - 1]);
    if (!b.nodes || !spreads || memory->has_failed) return;
    for (int d = 0; d < DIRECTIONS; d++) {
        const bk_turn turn = bk_turn_of(180.0 * d / DIRECTIONS);
        b.cosines[d] = turn.cosine;
        b.sines[d] = turn.sine;
    }
    memset(b.nodes, 0, count * sizeof *b.nodes);
    for (uint32_t k = 0, first = 0; k < objects; first = ends[k++])
        if (ends[k] > first) make_boxes(&b, items + first, ends[k] - first, k, 1);
    find_spreads(topology, spreads);
    bk_upload(topology->engine, &posed->nodes, count * sizeof(bk_obb_node));
}

void bk_build_obb_trees(bk_posed *posed) {
    const bk_topology *topology = posed->topology;
    if (posed->is_built || !topology->object_count || !bk_is_ok(topology->engine)) return;
    bk_switch_stage(topology->context, BK_STAGE_SETUP);
    bk_arena memory = bk_arena_on(topology->engine);
    uint32_t *ends = bk_arena_take(&memory, topology->object_count, sizeof *ends);
    obb_item *items = list_items(topology, ends, &memory);
    if (items) build(posed, items, ends, &memory);
    bk_arena_free(&memory);
    posed->is_built = bk_is_ok(topology->engine);
}

void bk_close_posed(bk_posed *posed) {
    bk_workspace_release(&posed->workspace);
    bk_free(posed->topology->engine->heap, posed->tool_search);
}

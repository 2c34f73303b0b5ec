// A patch's collision is rewound: the second object is drawn back along the patch's direction, and
// continuous detection brings it in again. Each pair's time of impact then tells its depth. Once
// the two sides have shared every such depth, no pair is left that could cross.
#include "denting.h"

#define DEFAULT_GAP 0x1p-12
/// The gap is at least this many roundings of a coordinate.
#define LEAST_GAP 8
/// A side whose free corners carry less of its contact point does not yield.
#define LEAST_FREEDOM 0.125

/// One side of a pair that the rewound step hits.
typedef struct {
    const uint32_t *corners;
    const double *weights;
    int count;
    double freedom; ///< The weight of its free corners.
    double depth;   ///< Its share.
} contact_side;

/// Returns how far the patch reaches along its direction, and writes the gap to leave.
static double depth_of(const bk_denting *d, const bk_patch *patch, double *gap) {
    const bk_dented_body *bodies[2] = {d->bodies + patch->objects[0],
                                       d->bodies + patch->objects[1]};
    const bk_vec anchor = d->places[bodies[0]->vertices[0]];
    double reaches[2] = {-INFINITY, -INFINITY}, largest = 0;
    for (int side = 0; side < 2; side++)
        for (uint32_t k = 0; k < bodies[side]->vertex_count; k++) {
            const uint32_t v = bodies[side]->vertices[k];
            if (d->labels[v] != patch->index) continue;
            const double height = bk_vec_dot(patch->direction, bk_vec_sub(d->places[v], anchor));
            reaches[side] = bk_max(reaches[side], side ? -height : height);
            largest = bk_max(largest, bk_vec_largest(d->places[v]));
        }
    *gap = d->gap > 0 ? d->gap : DEFAULT_GAP * bk_min(bodies[0]->size, bodies[1]->size);
    *gap = bk_max(*gap, LEAST_GAP * largest * (d->is_float ? 0x1p-24 : BK_PROMISED_TOLERANCE));
    return bk_max(reaches[0] + reaches[1], 0) + *gap + d->topology->largest_thickness;
}

/// Returns the length of the step.
static double rewind_patch(bk_denting *d, const bk_patch *patch) {
    const size_t count = d->topology->vertex_count;
    const bk_dented_body *moved = d->bodies + patch->objects[1];
    double gap = 0;
    const double depth = depth_of(d, patch, &gap);
    memcpy(d->points, d->places, count * sizeof *d->points);
    memcpy(d->ends, d->places, count * sizeof *d->ends);
    for (const uint32_t *v = moved->vertices; v < moved->vertices + moved->vertex_count; v++) {
        d->points[*v] = bk_vec_step(d->places[*v], patch->direction, depth);
        d->ends[*v] = bk_vec_step(d->places[*v], patch->direction, -gap);
    }
    bk_detect_options options = BK_DETECT_OPTIONS_INIT;
    options.columns = BK_COLUMN_VERTICES | BK_COLUMN_FACES | BK_COLUMN_TIMES | BK_COLUMN_WEIGHTS;
    const bk_motion_input input = {.start = bk_vec_view(d->points, count),
                                   .end = bk_vec_view(d->ends, count)};
    d->hits = bk_empty_result(d->topology);
    bk_run_detection(d->detector, &d->step, input, &options, &d->hits);
    bk_switch_stage(d->topology->context, BK_STAGE_RESPONSE);
    return depth + gap;
}

/// Returns false for a row of the result that is not of this patch, or in which nothing yields.
static bool split_row(const bk_denting *d, const bk_patch *patch, size_t row, double length,
                      contact_side sides[2]) {
    const void *const *columns = d->hits.columns;
    const int split = ((const uint32_t *)columns[BK_FACES_COLUMN])[row] == BK_NONE ? 2 : 1;
    const uint32_t *v = (const uint32_t *)columns[BK_VERTICES_COLUMN] + 4 * row;
    const double *weights = (const double *)columns[BK_WEIGHTS_COLUMN] + 4 * row;
    sides[0] = (contact_side){v, weights, split, 0, 0};
    sides[1] = (contact_side){v + split, weights + split, 4 - split, 0, 0};
    double rigidities[2];
    bool is_in_patch = false;
    for (int side = 0; side < 2; side++) {
        contact_side *f = sides + side;
        const uint32_t object = bk_object_of_vertex(d->topology, f->corners[0]);
        if (object != patch->objects[0] && object != patch->objects[1]) return false;
        for (int c = 0; c < f->count; c++) {
            is_in_patch |= d->labels[f->corners[c]] == patch->index;
            f->freedom += d->is_free[f->corners[c]] ? fabs(f->weights[c]) : 0;
        }
        rigidities[side] =
            f->freedom < LEAST_FREEDOM ? INFINITY : d->bodies[object].settings.rigidity;
    }
    if (!is_in_patch || (isinf(rigidities[0]) && isinf(rigidities[1]))) return false;
    for (int side = 0; side < 2; side++)
        sides[side].depth = (1 - ((const double *)columns[BK_TIMES_COLUMN])[row]) * length /
                            (1 + rigidities[side] / rigidities[1 - side]);
    return true;
}

/// Raises, for each free corner, the most that some side still lacks beyond the `met` depths.
static void note_lack(const bk_denting *d, const contact_side *f, const double *met,
                      double *lacks) {
    double lack = f->depth;
    for (int c = 0; met && c < f->count; c++) lack -= fabs(f->weights[c]) * met[f->corners[c]];
    for (int c = 0; c < f->count && lack > 0; c++)
        if (d->is_free[f->corners[c]])
            lacks[f->corners[c]] = bk_max(lacks[f->corners[c]], lack / f->freedom);
}

static void append(bk_denting *d, bk_demand demand) {
    if (d->demand_count == d->demand_capacity) {
        const size_t more = d->demand_count + 64;
        d->demands = bk_enlarge(d->engine, d->demands, d->demand_count, more, sizeof demand);
        d->demand_capacity += more;
    }
    if (d->demands) d->demands[d->demand_count++] = demand;
    else d->demand_count = d->demand_capacity = 0;
}

void bk_add_demands(bk_denting *d, const bk_patch *patch) {
    if (!bk_is_ok(d->engine)) return;
    const double length = rewind_patch(d, patch);
    const size_t rows = bk_is_ok(d->engine) ? d->hits.counts[BK_COUNT_PAIRS] : 0;
    double *own = d->values, *more = d->spare_values;
    memset(own, 0, d->topology->vertex_count * sizeof *own);
    memset(more, 0, d->topology->vertex_count * sizeof *more);
    // Vertices take their own depths first, which leaves edges and faces little to add.
    contact_side sides[2];
    for (size_t row = 0; row < BK_MIN(rows, d->hits.counts[BK_COUNT_VERTEX_FACE]); row++)
        if (split_row(d, patch, row, length, sides)) note_lack(d, sides, NULL, own);
    for (size_t row = 0; row < rows; row++)
        if (split_row(d, patch, row, length, sides))
            for (int side = 0; side < 2; side++) note_lack(d, sides + side, own, more);

    for (int side = 0; side < 2; side++) {
        const bk_dented_body *body = d->bodies + patch->objects[side];
        const bk_vec direction = bk_vec_scale(patch->direction, side ? 1 : -1);
        for (const uint32_t *v = body->vertices; v < body->vertices + body->vertex_count; v++)
            if (own[*v] + more[*v] > 0)
                append(d, (bk_demand){direction, own[*v] + more[*v], *v, patch->index});
    }
}

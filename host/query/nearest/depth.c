// The penetration depth of two objects: the shortest translation that parts them. Those that do not
// part them fill a region, the Minkowski difference, and the depth is the way out of it from zero.
// As in Je, Tang, Lee, Lee and Kim's PolyDepth, a search marches out along many directions, and
// slides along the region's surface from the nearest exits. Each exit is checked on all faces, so
// the depth can only be too large. The hulls' direction comes first, and is exact for convex
// shapes.
#include "nearest.h"

#include "host/query/convex/convex.h"
#include "kernels/math/turn.h"

enum {
    DIRECTIONS = 96,    ///< Spread over the sphere.
    DESCENTS = 12,      ///< From so many of the nearest exits,
    MOST_SLIDES = 24,   ///< with so many marches each,
    MOST_PLANES = 8,    ///< and so many planes of contact at once.
    MOST_STEPS = 512,   ///< In one march.
    STARTS = 192,       ///< For pushing out,
    NEAR_STARTS = 48,   ///< and so many more around the best exit,
    MOST_PUSHES = 6,    ///< with so many pushes each.
    LEAST_SAMPLES = 64, ///< Any overlap lets a march go on, so it asks few faces first.
};

/// Of the largest coordinate: faces that cross by less only touch.
#define MARGIN 0x1p-46
/// An exit up to so many times as far as the nearest may still lead to a nearer one.
#define PROMISING 1.5
/// Within this factor of the least depth that is possible, no pockets are sought.
#define NEARLY_LEAST 1.1

typedef struct {
    uint32_t object, first, count; ///< Its faces among the samples.
    bk_bounds bounds;
} depth_body;

/// A translation of the mover that parts the two, and where they then touch.
typedef struct {
    double depth; ///< Its length; infinity if none was found.
    bk_vec shift, normal;
    bk_primitive faces[2];
} parting_move;

/// Body 0 stands still, and body 1 is the mover.
typedef struct {
    bk_nearest *nearest;
    bk_view positions;
    bk_adjacency faces; ///< Of each object.
    depth_body bodies[2];
    double margin;
    double slack;                 ///< More than the doubt in an exit.
    parting_move exits[DESCENTS]; ///< The nearest first.
} depth_search;

static const bk_vec zero = {0, 0, 0};

/// Without overflow or underflow.
static double length_of(bk_vec v) {
    return bk_vec_dot(v, bk_unit_or_zero(v));
}

/// Of a translation, over the plane of an exit.
static double height_above(const parting_move *exit, bk_vec shift) {
    return bk_vec_dot(bk_vec_sub(shift, exit->shift), exit->normal);
}

static bk_primitive face_of(const depth_search *s, int body, uint32_t k) {
    const bk_link link = s->faces.items[s->faces.starts[s->bodies[body].object] + k];
    return bk_elements_of(s->nearest->topology).faces[link.first];
}

/// The longest move along `way` that every `stride`th face of a body needs to leave the other, when
/// the mover is at `shift`. It is given as a move of the mover, and its depth is negative for none.
static parting_move ask_faces(const depth_search *s, int body, uint32_t stride, bk_vec shift,
                              bk_vec way) {
    bk_nearest *nearest = s->nearest;
    const depth_body *asker = s->bodies + body, *target = s->bodies + 1 - body;
    const bk_primitive *primitives = bk_stored(&nearest->topology->primitives);
    const double sense = body ? 1 : -1;
    const uint32_t count = (asker->count + stride - 1) / stride,
                   size = (uint32_t)bk_batch_size(nearest->engine, count, sizeof(bk_escape));
    parting_move longest = {.depth = -1};
    bk_choose_object(nearest, target->object);
    bk_switch_stage(nearest->context, BK_STAGE_PAIRS);
    bk_reserve(&nearest->workspace, &nearest->answers, size * sizeof(bk_escape));
    for (uint32_t done = 0; done < count && bk_is_ok(nearest->engine); done += size) {
        const uint32_t length = BK_MIN(size, count - done);
        BK_WALK(nearest, find_escapes, length, BK_SOLID_ARGUMENTS(nearest),
                .primitives = &nearest->topology->primitives, .samples = &nearest->samples,
                .escapes = &nearest->answers, .shift = bk_vec_scale(shift, sense),
                .way = bk_vec_scale(way, sense), .bounds = &nearest->bounds, .margin = s->margin,
                .first = asker->first + done * stride, .stride = stride, .target = body == 0);
        const bk_escape *found =
            bk_download(nearest->engine, &nearest->answers, length * sizeof *found);
        for (uint32_t k = 0; found && k < length; k++) {
            if (found[k].length <= longest.depth) continue;
            longest.depth = found[k].length;
            longest.normal = bk_vec_scale(found[k].normal, sense);
            longest.faces[body] = face_of(s, body, (done + k) * stride);
            longest.faces[1 - body] = found[k].primitive == BK_NONE
                                          ? face_of(s, 1 - body, 0)
                                          : primitives[found[k].primitive];
        }
    }
    return longest;
}

/// Some overlap at `shift`, by the cheapest passes first. `stride` keeps the pass that found one.
static parting_move find_overlap(const depth_search *s, bk_vec shift, bk_vec way,
                                 uint32_t *stride) {
    for (;; *stride = BK_MAX(*stride / 8, 1)) {
        const parting_move found = ask_faces(s, 1, *stride, shift, way);
        if (found.depth >= 0) return found;
        if (*stride == 1) return ask_faces(s, 0, 1, shift, way);
    }
}

static uint32_t coarsest_stride(const depth_search *s) {
    return BK_MAX(s->bodies[1].count / LEAST_SAMPLES, 1);
}

/// The first exit on a ray, if there is one within the length `limit`.
static parting_move march(const depth_search *s, bk_vec start, bk_vec direction, double limit) {
    const bk_vec way = bk_unit_or_zero(direction);
    parting_move exit = {0, start, way, {face_of(s, 0, 0), face_of(s, 1, 0)}};
    uint32_t stride = coarsest_stride(s);
    double length = 0;
    for (int step = 0; step < MOST_STEPS && length < limit && bk_vec_largest(way) > 0; step++) {
        const parting_move next = find_overlap(s, exit.shift, way, &stride);
        if (next.depth < 0) {
            exit.depth = length_of(exit.shift);
            return exit;
        }
        length += next.depth;
        exit = next;
        exit.shift = bk_vec_step(start, way, length);
    }
    return (parting_move){.depth = INFINITY};
}

/// An exit is worth keeping if it is nearer than this.
static double limit_of(const depth_search *s) {
    return bk_min(PROMISING * s->exits[0].depth, s->exits[DESCENTS - 1].depth);
}

static void keep_exit(depth_search *s, parting_move exit) {
    for (parting_move *kept = s->exits; kept < s->exits + DESCENTS; kept++) {
        // Exits through one plane would slide to the same place.
        const bool is_same = bk_vec_dot(kept->normal, exit.normal) > 1 - 0x1p-30 &&
                             fabs(height_above(kept, exit.shift)) < s->slack;
        if (exit.depth < kept->depth) {
            const parting_move displaced = *kept;
            *kept = exit;
            exit = displaced;
        }
        if (is_same) return;
    }
}

static void try_direction(depth_search *s, bk_vec direction) {
    keep_exit(s, march(s, zero, direction, limit_of(s)));
}

/// Undoes one overlap after another by its shortest move. That finds pockets that rays miss, such
/// as the room of a peg in its hole. Returns where it ended.
static bk_vec push_out(depth_search *s, bk_vec shift, uint32_t stride, int most_pushes) {
    parting_move exit = {0, shift, bk_unit_or_zero(shift), {face_of(s, 0, 0), face_of(s, 1, 0)}};
    for (int push = 0; push < most_pushes && length_of(shift) < limit_of(s); push++) {
        const parting_move next = find_overlap(s, shift, zero, &stride);
        if (next.depth < 0) {
            // A start that is free already touches nothing, so only its direction is of use.
            if (push == 0) try_direction(s, shift);
            else keep_exit(s, exit);
            break;
        }
        exit = next;
        exit.shift = shift = bk_vec_step(shift, next.normal, next.depth);
        exit.depth = length_of(shift);
    }
    return shift;
}

/// Point k of `count` that are spread over the unit sphere, a golden angle apart.
static bk_vec spread_direction(uint32_t k, uint32_t count) {
    const double z = (2.0 * k + 1) / count - 1, radius = sqrt(1 - z * z);
    const bk_turn turn = bk_turn_of(137.50776405003785 * k);
    return bk_vec_of(radius * turn.cosine, radius * turn.sine, z);
}

/// No exit is nearer than the deepest overlap's own way out, which often ends the search early.
/// Returns that bound.
static double explore(depth_search *s) {
    uint32_t stride = 1;
    const parting_move deepest = find_overlap(s, zero, zero, &stride);
    const double least = deepest.depth + s->slack;
    if (s->exits[0].depth > least) try_direction(s, deepest.normal);
    if (s->exits[0].depth > least) try_direction(s, push_out(s, zero, 1, 4 * MOST_PUSHES));
    for (uint32_t k = 0; k < DIRECTIONS && s->exits[0].depth > least; k++)
        try_direction(s, spread_direction(k, DIRECTIONS));
    for (uint32_t k = 0; k < STARTS && s->exits[0].depth > NEARLY_LEAST * least; k++) {
        const double radius = s->exits[0].depth * (0.4 + 0.15 * (k % 4));
        push_out(s, bk_vec_scale(spread_direction(k, STARTS), radius), coarsest_stride(s),
                 MOST_PUSHES);
    }
    return least;
}

/// The point nearest to zero that is beyond the planes of some exits, by Hildreth's method.
static bk_vec nearest_beyond(const parting_move *planes, int count) {
    double pushes[MOST_PLANES] = {0};
    bk_vec point = zero;
    for (int sweep = 0; sweep < 1024; sweep++)
        for (int k = 0; k < count; k++) {
            const double change = bk_max(-height_above(planes + k, point), -pushes[k]);
            pushes[k] += change;
            point = bk_vec_step(point, planes[k].normal, change);
        }
    return point;
}

/// Slides an exit to a local minimum. A march that is blocked shows a plane that was not known, or
/// else that the step was too long.
static parting_move descend(const depth_search *s, parting_move best) {
    parting_move planes[MOST_PLANES] = {best};
    int count = 1;
    const double slack = s->slack;
    double share = 1;
    for (int slide = 0; slide < MOST_SLIDES && share > 0x1p-7; slide++) {
        const bk_vec goal = nearest_beyond(planes, count);
        if (length_of(goal) > best.depth - slack) break;
        const bk_vec aim = bk_vec_step(best.shift, bk_vec_sub(goal, best.shift), share);
        parting_move exit = march(s, zero, aim, best.depth);
        if (exit.depth >= best.depth) {
            // In a narrow gap the ray misses the way out, which is sure to lie back towards the
            // best. That march keeps clear of the planes, which it would otherwise graze.
            bk_vec lift = zero;
            for (int k = 0; k < count; k++) lift = bk_vec_step(lift, planes[k].normal, slack / 2);
            const bk_vec back = bk_vec_sub(best.shift, aim);
            exit = march(s, bk_vec_add(aim, lift), back, 2 * length_of(back));
        }
        const bool gains = exit.depth < best.depth - slack;
        const bool is_neighbour = exit.depth < INFINITY &&
                                  height_above(&exit, best.shift) > -slack &&
                                  height_above(&exit, aim) < -slack;
        if (!gains && !is_neighbour) {
            share /= 4;
            continue;
        }
        if (gains) best = exit;
        // Planes that the best exit lies behind, or has left, belong to another part of the
        // surface.
        int kept = 0;
        for (int k = count == MOST_PLANES; k < count; k++)
            if (height_above(planes + k, best.shift) > -slack &&
                (is_neighbour || height_above(planes + k, best.shift) < 4 * slack))
                planes[kept++] = planes[k];
        planes[kept] = exit;
        count = kept + 1;
    }
    return best;
}

static parting_move descend_from_exits(const depth_search *s) {
    parting_move best = s->exits[0];
    for (int k = 0; k < DESCENTS && s->exits[k].depth < PROMISING * s->exits[0].depth; k++) {
        const parting_move exit = descend(s, s->exits[k]);
        if (exit.depth < best.depth) best = exit;
    }
    return best;
}

/// A narrow pocket often lies just short of a wide exit, behind one more ledge.
static parting_move look_around(depth_search *s, parting_move best) {
    for (int k = 0; k < DESCENTS; k++) s->exits[k] = (parting_move){.depth = INFINITY};
    s->exits[0] = best;
    for (uint32_t k = 0; k < NEAR_STARTS; k++)
        push_out(s,
                 bk_vec_step(bk_vec_scale(best.shift, 0.85), spread_direction(k, NEAR_STARTS),
                             best.depth * (0.15 + 0.15 * (k % 3))),
                 coarsest_stride(s), MOST_PUSHES);
    return descend_from_exits(s);
}

/// The signed distance of the convex hulls, and the direction in which the mover leaves soonest.
static double measure_hulls(const depth_search *s, bk_vec *direction) {
    bk_engine *engine = s->nearest->engine;
    bk_arena memory = bk_arena_on(engine);
    bool *is_listed = bk_arena_take(&memory, s->nearest->topology->vertex_count, sizeof *is_listed);
    bk_vec *points = bk_arena_take(&memory, s->nearest->topology->vertex_count, sizeof *points);
    double distance = 0;
    if (is_listed && points) {
        uint32_t counts[2] = {0, 0};
        for (int body = 0; body < 2; body++)
            for (uint32_t k = 0; k < 3 * s->bodies[body].count; k++) {
                const uint32_t v = face_of(s, body, k / 3).corner[k % 3];
                if (is_listed[v]) continue;
                is_listed[v] = true;
                points[counts[0] + counts[1]] = bk_point_of(s->positions, v);
                counts[body]++;
            }
        distance = bk_hull_distance(engine, points, counts, direction);
    }
    bk_arena_free(&memory);
    return distance;
}

static void store_samples(depth_search *s) {
    bk_nearest *nearest = s->nearest;
    s->bodies[1].first = s->bodies[0].count;
    const size_t size = ((size_t)s->bodies[0].count + s->bodies[1].count) * sizeof(bk_face_sample);
    bk_reserve(&nearest->workspace, &nearest->samples, size);
    bk_face_sample *sample = bk_host_memory(nearest->engine, &nearest->samples);
    for (int body = 0; sample && body < 2; body++)
        for (uint32_t k = 0; k < s->bodies[body].count; k++)
            *sample++ = (bk_face_sample){zero, face_of(s, body, k)};
    bk_upload(nearest->engine, &nearest->samples, size);
    const bk_bounds bounds[2] = {s->bodies[0].bounds, s->bodies[1].bounds};
    bk_write(&nearest->workspace, &nearest->bounds, bounds, sizeof bounds);
    for (int body = 2; body-- > 0;) {
        bk_choose_object(nearest, s->bodies[body].object);
        BK_WALK(nearest, sample_interior, s->bodies[body].count, BK_SOLID_ARGUMENTS(nearest),
                .samples = &nearest->samples, .first = s->bodies[body].first, .margin = s->margin);
    }
}

/// The point of the still body at which the two faces of an exit touch.
static bk_vec find_contact(const depth_search *s, const parting_move *exit) {
    bk_vec x[2][3], contact = zero;
    for (int c = 0; c < 6; c++)
        x[c / 3][c % 3] = bk_vec_step(bk_point_of(s->positions, exit->faces[c / 3].corner[c % 3]),
                                      exit->shift, c >= 3);
    double least = INFINITY;
    for (int k = 0; k < 15; k++) {
        const bool edges = k < 9;
        const int own = k >= 12, i = k % 3, j = k / 3 % 3;
        const bk_vec *other = x[1 - own];
        const bk_vec four[4] = {x[own][i], edges ? x[0][(i + 1) % 3] : other[0],
                                other[edges ? j : 1], other[edges ? (j + 1) % 3 : 2]};
        const bk_separation apart = bk_separation_of(four, edges);
        if (apart.distance >= least) continue;
        least = apart.distance;
        bk_vec ends[2];
        bk_closest_ends(four, edges, apart.impact, ends);
        contact = ends[own];
    }
    return contact;
}

/// Its depth is 0 if the two do not overlap.
static parting_move find_depth(depth_search *s) {
    const parting_move none = {.depth = 0};
    double largest = 0;
    for (int body = 0; body < 2; body++) {
        const bk_bounds own = s->bodies[body].bounds;
        const bk_vec room = bk_vec_sub(own.high, s->bodies[1 - body].bounds.low);
        if (s->bodies[body].count == 0 || room.x < 0 || room.y < 0 || room.z < 0) return none;
        largest = bk_max(largest, bk_max(bk_vec_largest(own.low), bk_vec_largest(own.high)));
    }
    s->margin = MARGIN * largest;
    s->slack = 4 * BK_SAMPLE_INSET * s->margin;
    bk_limit_visits(s->nearest, true);
    bk_prepare_solid(s->nearest);
    store_samples(s);
    uint32_t stride = coarsest_stride(s);
    if (find_overlap(s, zero, bk_vec_of(1, 0, 0), &stride).depth < 0) return none;

    bk_vec direction = zero;
    const double hull_depth = -measure_hulls(s, &direction), touching = 4 * s->slack;
    if (hull_depth <= touching) return none;
    for (int k = 0; k < DESCENTS; k++) s->exits[k] = (parting_move){.depth = INFINITY};
    try_direction(s, direction);
    if (s->exits[0].depth == INFINITY)
        s->exits[0] = march(s, bk_vec_scale(direction, hull_depth), direction, INFINITY);
    const double least = explore(s);
    parting_move best = descend_from_exits(s);
    if (best.depth > least) best = look_around(s, best);
    return best.depth > touching ? best : none;
}

static void add_faces(const void *source, bk_adjacency *graph) {
    const bk_topology *topology = source;
    const bk_elements mesh = bk_elements_of(topology);
    for (uint32_t f = mesh.face_count; f-- > 0;)
        bk_add_link(graph, topology->objects[mesh.faces[f].corner[0]], f, 0);
}

static void describe_bodies(depth_search *s, depth_body *bodies) {
    for (uint32_t object = 0; object < s->nearest->topology->object_count; object++) {
        const uint32_t count = s->faces.starts[object + 1] - s->faces.starts[object];
        bk_summary all = bk_empty_summary();
        s->bodies[0].object = object;
        for (uint32_t k = 0; k < 3 * count; k++) {
            const bk_vec x = bk_point_of(s->positions, face_of(s, 0, k / 3).corner[k % 3]);
            all = bk_join_summaries(all, bk_summary_of((bk_path){x, x, 0, 0}));
        }
        bodies[object] = (depth_body){object, 0, count, all.bounds};
    }
}

void bk_measure_depths(bk_nearest *nearest, bk_view positions, const uint32_t *pairs,
                       size_t pair_count, double *distances, double *points) {
    const bk_topology *topology = nearest->topology;
    if (!bk_is_ok(nearest->engine)) return;
    bk_arena memory = bk_arena_on(nearest->engine);
    depth_search s = {.nearest = nearest,
                      .positions = positions,
                      .faces =
                          bk_arena_adjacency(&memory, topology, topology->object_count, add_faces)};
    depth_body *bodies = bk_arena_take(&memory, topology->object_count, sizeof *bodies);
    if (bodies && s.faces.items) describe_bodies(&s, bodies);
    for (size_t k = 0; bodies && s.faces.items && k < pair_count && bk_is_ok(nearest->engine);
         k++) {
        // The one with fewer faces moves, whichever the pair names first.
        const depth_body first = bodies[pairs[2 * k]], second = bodies[pairs[2 * k + 1]];
        const bool first_moves =
            first.count != second.count ? first.count < second.count : first.object > second.object;
        s.bodies[first_moves] = first;
        s.bodies[!first_moves] = second;
        const parting_move exit = find_depth(&s);
        if (exit.depth == 0 || !bk_is_ok(nearest->engine)) continue;
        distances[k] = -exit.depth;
        if (!points) continue;
        const bk_vec contact = find_contact(&s, &exit), own = bk_vec_sub(contact, exit.shift);
        memcpy(points + 3 * (2 * k + first_moves), &contact, sizeof contact);
        memcpy(points + 3 * (2 * k + !first_moves), &own, sizeof own);
    }
    bk_arena_free(&memory);
}

#include "elements.h"

#include <stdlib.h>

/// A face that is narrower than this share of its length has no plane: springs hold its sides.
#define SLIVER 1e-3

/// A strain limit starts this many times as stiff as its edge.
#define LIMIT_STIFFNESS 10

/// A side of a face, or an edge seen from one end, in the body's numbering.
typedef struct {
    uint32_t key[3];     ///< Its two ends, and the face's third corner.
    uint32_t sources[3]; ///< The same vertices in the model.
    bk_vec rest[3];      ///< Where they are without strain.
    uint32_t object;
    uint32_t place; ///< Of a face's side: three times its membrane, plus its corner.
    bool is_sliver;
} side;

/// A face as the hinge at one of its sides sees it.
typedef struct {
    uint32_t hinge, wing;
    bk_vec edge, normal; ///< At rest; the normal is zero where there is no hinge.
} hinge_face;

typedef struct {
    bk_sim_elements *out;
    const bk_sim_model *model;
    const bk_body *body;
    side *sides;
    size_t side_count;
    hinge_face *hinge_faces; ///< By the sides' places.
} element_builder;

static int compare_sides(const void *first, const void *second) {
    const side *a = first, *b = second;
    for (int c = 0; c < 3; c++)
        if (a->key[c] != b->key[c]) return a->key[c] < b->key[c] ? -1 : 1;
    for (int c = 0; c < 3; c++)
        if (a->sources[c] != b->sources[c]) return a->sources[c] < b->sources[c] ? -1 : 1;
    return 0;
}

static bk_vec rest_edge(const element_builder *b, uint32_t from, uint32_t to) {
    return bk_vec_sub(bk_vec_at(b->model->rest[to]), bk_vec_at(b->model->rest[from]));
}

static bk_vec edge_of(const side *s) {
    return bk_vec_sub(s->rest[1], s->rest[0]);
}

static bk_vec wing_of(const side *s) {
    return bk_vec_sub(s->rest[2], s->rest[0]);
}

/// Fills in the key.
static void add_side(element_builder *b, side s) {
    for (int c = 0; c < 3; c++) s.key[c] = b->body->of_model[s.sources[c]];
    if (s.key[0] != s.key[1] && bk_vec_square(edge_of(&s)) > 0) b->sides[b->side_count++] = s;
}

/// Adds a spring where the edge needs one: to bear its load, or to limit its strain.
static void add_spring(element_builder *b, const side *edge, double stiffness, bool bears_load) {
    const bk_sim_object *object = &b->model->objects[edge->object];
    const bk_sim_material *material = &object->material;
    const double length = bk_vec_length(edge_of(edge));
    if (!bears_load && material->strain_limit == 0) return;
    b->out->springs[b->out->spring_count++] = (bk_spring){
        .v = {edge->key[0], edge->key[1], edge->key[1]},
        .kind = object->kind == BK_SIM_ROD ? BK_SPRING_ROD : BK_SPRING_CLOTH,
        .length = length,
        .stiffness = bears_load ? stiffness : 0,
        .damping = material->damping,
        .limit = material->strain_limit > 0 ? length * (1 + material->strain_limit) : INFINITY,
        .limit_stiffness = LIMIT_STIFFNESS * stiffness};
}

/// The shortest side, which is a row or a column in a grid however that is turned.
static bk_vec shortest_of(const bk_vec *sides) {
    bk_vec shortest = sides[0];
    for (int c = 1; c < 3; c++)
        if (bk_vec_square(sides[c]) < bk_vec_square(shortest)) shortest = sides[c];
    return bk_vec_unit(shortest);
}

/// Where u rises and v stays, on a face with these sides; zero if its coordinates have no area.
static bk_vec texture_warp(double (*uv)[2], const bk_vec *opposite) {
    const double v1 = uv[1][1] - uv[0][1], v2 = uv[2][1] - uv[0][1];
    const double area = (uv[1][0] - uv[0][0]) * v2 - (uv[2][0] - uv[0][0]) * v1;
    if (!(fabs(area) > 0 && fabs(area) < 1e30)) return (bk_vec){0, 0, 0};
    return bk_vec_unit(bk_vec_step(bk_vec_scale(opposite[2], v2), opposite[1], v1));
}

/// `grain` is the object's, if it has one for all faces. A grid's is set by its first face.
static void add_face(element_builder *b, uint32_t object, uint32_t index, bk_vec *grain) {
    const bk_sim_object *own = &b->model->objects[object];
    const uint32_t *number = b->body->of_model,
                   *corners = b->model->triangles[own->first_triangle + index];
    bk_vec rest[3], opposite[3];
    double longest = 0;
    for (int c = 0; c < 3; c++) rest[c] = bk_sim_rest_corner(b->model, own, index, c);
    for (int c = 0; c < 3; c++) {
        opposite[c] = bk_vec_sub(rest[(c + 2) % 3], rest[(c + 1) % 3]);
        longest = bk_max(longest, bk_vec_square(opposite[c]));
    }
    const bk_vec normal = bk_vec_cross(opposite[0], opposite[1]);
    const double doubled_area = bk_vec_length(normal);
    const bool is_sliver = doubled_area <= SLIVER * longest;
    for (int c = 0; c < 3; c++) {
        const int next = (c + 1) % 3, wing = (c + 2) % 3;
        const int from = number[corners[c]] < number[corners[next]] ? c : next,
                  to = c + next - from;
        add_side(b, (side){.sources = {corners[from], corners[to], corners[wing]},
                           .rest = {rest[from], rest[to], rest[wing]},
                           .object = object,
                           .place = 3 * b->out->membrane_count + (uint32_t)c,
                           .is_sliver = is_sliver});
    }
    if (is_sliver) return;

    if (own->grain == BK_SIM_GRAIN_TEXTURE) *grain = texture_warp(own->uv[index], opposite);
    if (own->grain == BK_SIM_GRAIN_GRID && bk_vec_square(*grain) == 0)
        *grain = shortest_of(opposite);
    const bk_vec up = bk_vec_scale(normal, 1 / doubled_area), along = bk_vec_across(*grain, up);
    const bool has_grain = bk_vec_square(along) > 1e-4;
    const bk_vec warp = has_grain ? bk_vec_unit(along) : shortest_of(opposite);
    const bk_vec weft = bk_vec_cross(up, warp);
    const bk_sim_material *material = &own->material;
    const double area = doubled_area / 2;
    // With this shear, the direction of the warp makes no difference.
    const double shear =
        has_grain || own->grain == BK_SIM_GRAIN_GRID ? material->shear : material->stretch / 2;
    bk_membrane *membrane = &b->out->membranes[b->out->membrane_count++];
    *membrane = (bk_membrane){.stretch = material->stretch * area,
                              .shear = shear * area,
                              .damping = material->damping,
                              .area = area};
    for (int c = 0; c < 3; c++) {
        const bk_vec gradient = bk_vec_scale(bk_vec_cross(up, opposite[c]), 1 / doubled_area);
        membrane->v[c] = number[corners[c]];
        membrane->warp[c] = bk_vec_dot(gradient, warp);
        membrane->weft[c] = bk_vec_dot(gradient, weft);
    }
}

static void add_hinge(element_builder *b, const side *one, const side *other) {
    const bk_sim_material *material = &b->model->objects[one->object].material;
    if (material->bending == 0 || one->key[2] == other->key[2]) return;
    const bk_vec edge = edge_of(one), first = bk_vec_cross(edge, wing_of(one));
    const bk_vec second = bk_vec_cross(wing_of(other), edge_of(other));
    // Panels that are welded together need not meet at rest, and then lie flat, as a pattern does.
    const bool meet = !b->model->objects[one->object].rests_flat &&
                      bk_vec_distance(one->rest[0], other->rest[0]) == 0 &&
                      bk_vec_distance(one->rest[1], other->rest[1]) == 0;
    const double area = (bk_vec_length(first) + bk_vec_length(second)) / 2;
    b->hinge_faces[one->place] = (hinge_face){b->out->hinge_count, 0, edge, first};
    b->hinge_faces[other->place] = (hinge_face){b->out->hinge_count, 1, edge_of(other), second};
    b->out->hinges[b->out->hinge_count++] =
        (bk_hinge){.v = {one->key[0], one->key[1], one->key[2], other->key[2]},
                   .stiffness = material->bending * bk_vec_square(edge) / area,
                   .damping = material->damping,
                   .rest_bend = meet ? bk_bend_of(first, second, bk_vec_unit(edge)) : 0,
                   .least_squares = {bk_vec_square(first) / 16, bk_vec_square(second) / 16}};
}

/// A face's curvature is the sum of its hinges' bends, each across its own edge, and the plate's
/// energy is the square of that tensor. These are the square's mixed terms.
static void couple_hinges(bk_hinge *hinges, const hinge_face *hinge_faces) {
    double overlaps[3]; // Between the two sides other than this one.
    for (int c = 0; c < 3; c++) {
        const double cosine = bk_vec_dot(bk_vec_unit(hinge_faces[(c + 1) % 3].edge),
                                         bk_vec_unit(hinge_faces[(c + 2) % 3].edge));
        overlaps[c] = cosine * cosine;
    }
    // The terms act explicitly, which is stable while they are no greater than the hinges' own.
    // Only an obtuse face has more.
    const double share = 1 / bk_max(overlaps[0] + overlaps[1] + overlaps[2], 1);
    for (int c = 0; c < 3; c++)
        for (uint32_t k = 0; k < 2; k++) {
            const hinge_face *own = &hinge_faces[c], *other = &hinge_faces[(c + 1 + k) % 3];
            const double facing = bk_vec_dot(own->normal, other->normal);
            if (facing == 0) continue;
            bk_hinge *hinge = &hinges[own->hinge];
            const double sign = facing > 0 ? 1 : -1;
            hinge->partners[2 * own->wing + k] = other->hinge;
            hinge->couplings[2 * own->wing + k] =
                sign * share * overlaps[(c + 2 - k) % 3] *
                sqrt(hinge->stiffness * hinges[other->hinge].stiffness) / 2;
        }
}

/// Where more than two faces share an edge, each is hinged to the next.
static void join_faces(element_builder *b) {
    qsort(b->sides, b->side_count, sizeof *b->sides, compare_sides);
    const side *end = b->sides + b->side_count;
    for (const side *first = b->sides, *s = first; first < end; first = s) {
        const side *previous = NULL;
        for (; s < end && s->key[0] == first->key[0] && s->key[1] == first->key[1]; s++) {
            if (s->is_sliver) continue;
            if (previous) add_hinge(b, previous, s);
            previous = s;
        }
        add_spring(b, first, b->model->objects[first->object].material.stretch, !previous);
    }
}

static void add_joint(element_builder *b, const side *one, const side *other) {
    const bk_sim_object *object = &b->model->objects[one->object];
    if (object->kind != BK_SIM_ROD || object->material.bending == 0) return;
    const bk_vec back = edge_of(one), ahead = edge_of(other);
    const double before = bk_vec_length(back), after = bk_vec_length(ahead);
    b->out->joints[b->out->joint_count++] =
        (bk_joint){.v = {one->key[1], one->key[0], other->key[1]},
                   .weights = {1 / before, -1 / before - 1 / after, 1 / after},
                   .stiffness = 2 * object->material.bending / (before + after),
                   .damping = object->material.damping,
                   .rest_turn = bk_vec_length(bk_vec_add(bk_vec_unit(back), bk_vec_unit(ahead)))};
}

/// At a junction, each edge has a joint with each of the next two.
static void join_edges(element_builder *b) {
    qsort(b->sides, b->side_count, sizeof *b->sides, compare_sides);
    size_t count = 0;
    for (size_t k = 0; k < b->side_count; k++)
        if (count == 0 || b->sides[count - 1].key[0] != b->sides[k].key[0] ||
            b->sides[count - 1].key[1] != b->sides[k].key[1])
            b->sides[count++] = b->sides[k];
    for (size_t k = 0; k < count; k++) {
        const side *s = &b->sides[k];
        const bk_sim_object *object = &b->model->objects[s->object];
        const double length = bk_vec_length(edge_of(s));
        if (s->key[0] < s->key[1])
            add_spring(b, s, object->material.stretch / (object->kind == BK_SIM_ROD ? length : 1),
                       true);
        for (size_t next = k + 1; next < count && next <= k + 2; next++)
            if (b->sides[next].key[0] == s->key[0]) add_joint(b, s, &b->sides[next]);
    }
}

/// How stiffly the material holds a vertex to its neighbours, in N/m.
static double vertex_stiffness(const element_builder *b, uint32_t v) {
    const bk_body *body = b->body;
    if (v >= body->free_count) return INFINITY;
    const bk_sim_object *object = &b->model->objects[body->objects[v]];
    if (object->kind != BK_SIM_ROD) return object->material.stretch;
    double length = body->thickness[v];
    for (uint32_t k = body->graph.starts[v]; k < body->graph.starts[v + 1]; k++)
        length = bk_max(length,
                        bk_vec_length(rest_edge(b, body->sources[v],
                                                body->sources[body->graph.neighbours[k].vertex])));
    return object->material.stretch / length;
}

static void add_seam(element_builder *b, const bk_sim_seam *seam) {
    const bk_body *body = b->body;
    const uint32_t from = body->of_model[seam->vertices[0]], to = body->of_model[seam->vertices[1]];
    const uint32_t toward = seam->share > 0 ? body->of_model[seam->toward] : to;
    const double stiffness = bk_min(vertex_stiffness(b, from),
                                    bk_min(vertex_stiffness(b, to), vertex_stiffness(b, toward)));
    if (from == to || from == toward || stiffness == INFINITY) return;
    const double thickness = (body->thickness[from] + body->thickness[to]) / 2;
    const bk_vec near = bk_vec_at(b->model->start[seam->vertices[1]]),
                 edge = bk_vec_sub(bk_vec_at(b->model->start[seam->toward]), near);
    b->out->springs[b->out->spring_count++] =
        (bk_spring){.v = {from, to, toward},
                    .kind = BK_SPRING_SEAM,
                    .is_tight = seam->length <= thickness,
                    .share = seam->share,
                    .length = bk_vec_distance(bk_vec_at(b->model->start[seam->vertices[0]]),
                                              bk_vec_step(near, edge, seam->share)),
                    .limit = bk_max(seam->length, thickness),
                    .limit_stiffness = stiffness};
}

static void add_all(element_builder *b) {
    const bk_sim_model *model = b->model;
    for (uint32_t o = 0; o < model->object_count; o++) {
        const bk_sim_object *object = &model->objects[o];
        bk_vec grain = bk_vec_at(object->warp);
        for (uint32_t k = 0; bk_sim_is_elastic(object->kind) && k < object->triangle_count; k++)
            add_face(b, o, k, &grain);
    }
    join_faces(b);
    for (size_t m = 0; m < b->out->membrane_count; m++)
        couple_hinges(b->out->hinges, &b->hinge_faces[3 * m]);
    b->side_count = 0;
    for (uint32_t o = 0; o < model->object_count; o++) {
        const bk_sim_object *object = &model->objects[o];
        for (uint32_t k = 0; bk_sim_is_elastic(object->kind) && k < object->edge_count; k++) {
            const uint32_t *ends = model->edges[object->first_edge + k];
            for (int c = 0; c < 2; c++)
                add_side(b, (side){.sources = {ends[c], ends[1 - c], ends[c]},
                                   .rest = {bk_vec_at(model->rest[ends[c]]),
                                            bk_vec_at(model->rest[ends[1 - c]])},
                                   .object = o});
        }
    }
    join_edges(b);
    for (int is_within_edge = 0; is_within_edge < 2; is_within_edge++) {
        b->out->first_edge_stitch = b->out->spring_count;
        for (uint32_t s = 0; s < model->seam_count; s++)
            if ((model->seams[s].share > 0) == is_within_edge) add_seam(b, &model->seams[s]);
    }
}

bool bk_elements_build(bk_sim_elements *elements, bk_arena *arena, const bk_sim_model *model,
                       const bk_body *body) {
    size_t faces = 0, edges = 0;
    for (uint32_t o = 0; o < model->object_count; o++) {
        if (!bk_sim_is_elastic(model->objects[o].kind)) continue;
        faces += model->objects[o].triangle_count;
        edges += model->objects[o].edge_count;
    }
    element_builder b = {elements, model,
                         body,     calloc(3 * faces + 2 * edges + 1, sizeof(side)),
                         0,        calloc(3 * faces + 1, sizeof(hinge_face))};
    BK_TAKE(arena, elements->membranes, faces);
    BK_TAKE(arena, elements->hinges, 3 * faces);
    BK_TAKE(arena, elements->springs, 3 * faces + edges + model->seam_count);
    BK_TAKE(arena, elements->joints, 4 * edges);
    const bool has_memory = b.sides && b.hinge_faces && !arena->has_failed;
    if (has_memory) add_all(&b);
    free(b.sides);
    free(b.hinge_faces);
    return has_memory;
}

#include "shot.h"

#include "host/io/mesh.h"

#include <cglm/cglm.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/// A vertex is on a crease if one of its faces leans farther than this cosine from its normal.
#define CREASE_COSINE 0.74F
/// In the viewer's coordinates. It keeps products finite when a later frame has exploded.
#define FARTHEST 1e8

static void place_vertices(shot *picture, const model *shape, bk_view positions, int side) {
    for (size_t v = 0; v < shape->vertex_count; v++) {
        double point[3];
        bk_view_point(positions, v, point);
        float *placed = picture->vertices[v].position[side];
        for (int k = 0; k < 3; k++) {
            const double scaled = (point[k] - shape->origin[k]) / shape->unit;
            placed[k] = (float)(fabs(scaled) < FARTHEST ? scaled : copysign(FARTHEST, scaled));
        }
        picture->reach = glm_max(picture->reach, glm_vec3_norm(placed));
    }
}

// Unlike glm_vec3_normalize, it keeps the direction of a tiny triangle's normal.
static void make_unit(vec3 vector) {
    const float length = glm_vec3_norm(vector);
    glm_vec3_scale(vector, length > 0 ? 1 / length : 0, vector);
}

static void face_normal(shot_vertex *vertices, const uint32_t *corners, int side, vec3 normal) {
    vec3 first, second;
    float *corner = vertices[corners[0]].position[side];
    glm_vec3_sub(vertices[corners[1]].position[side], corner, first);
    glm_vec3_sub(vertices[corners[2]].position[side], corner, second);
    glm_vec3_cross(first, second, normal);
    make_unit(normal);
}

static void find_normals(shot_vertex *vertices, const model *shape, int side) {
    const uint32_t *first = shape->triangles.indices;
    vec3 face;
    for (size_t t = 0; t < shape->triangles.count; t++) {
        face_normal(vertices, first + 3 * t, side, face);
        for (int k = 0; k < 3; k++) {
            float *normal = vertices[first[3 * t + k]].normal[side];
            glm_vec3_add(normal, face, normal);
        }
    }
    for (size_t v = 0; v < shape->vertex_count; v++) make_unit(vertices[v].normal[side]);
    if (shape->shades == SHADING_SMOOTH) return;
    for (size_t t = 0; t < shape->triangles.count; t++) {
        face_normal(vertices, first + 3 * t, side, face);
        for (int k = 0; k < 3 && glm_vec3_norm2(face) > 0; k++) {
            float *normal = vertices[first[3 * t + k]].normal[side];
            if (glm_vec3_dot(normal, face) < CREASE_COSINE) glm_vec3_zero(normal);
        }
    }
}

static void paint(const model *shape, const struct vertex_role *role, uint8_t colour[4]) {
    // None is near the red and amber of the pairs.
    static const uint8_t objects[][4] = {{92, 150, 214, 255},  {104, 186, 150, 255},
                                         {160, 136, 208, 255}, {208, 200, 176, 255},
                                         {88, 184, 200, 255},  {156, 180, 104, 255}};
    static const uint8_t obstacles[][4] = {
        {156, 158, 164, 0}, {184, 178, 170, 0}, {122, 126, 134, 0}};
    memcpy(colour,
           role->is_obstacle ? obstacles[role->rank % (sizeof obstacles / sizeof *obstacles)]
                             : objects[role->rank % (sizeof objects / sizeof *objects)],
           sizeof *objects);
    if (role->object < shape->colour_count)
        memcpy(colour, shape->colours[role->object], sizeof *shape->colours);
}

bool shot_set_positions(shot *picture, const model *shape, bk_view start, bk_view end) {
    if (!picture->vertices) picture->vertices = calloc(shape->vertex_count, sizeof(shot_vertex));
    if (!picture->vertices) return false;
    picture->reach = 0;
    picture->summary[0] = '\0';
    picture->hit_faces.count = 0;
    for (int kind = 0; kind < MARK_KINDS; kind++) picture->marks[kind].count = 0;

    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        const struct vertex_role *role = &shape->roles[v];
        picture->vertices[v] = (shot_vertex){.radius = role->is_rod ? role->radius : -1};
        paint(shape, role, picture->vertices[v].colour);
        if (role->is_pinned && !shot_mark_vertices(picture, MARK_PIN, &v, 1)) return false;
    }
    for (int side = 0; side < 2; side++) {
        place_vertices(picture, shape, side ? end : start, side);
        if (shape->shades != SHADING_FLAT) find_normals(picture->vertices, shape, side);
    }
    return true;
}

bool shot_mark_vertices(shot *picture, vertex_mark kind, const uint32_t *vertices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const segment point = {vertices[i], vertices[i]};
        if (!bk_array_append(&picture->marks[kind], &point, 1, sizeof point)) return false;
    }
    return true;
}

static int by_bytes(const void *left, const void *right) {
    return memcmp(left, right, sizeof(segment));
}

// One edge often is in dozens of pairs.
static void drop_repeats(bk_array *marks) {
    segment *all = marks->data;
    if (marks->count == 0) return;
    qsort(all, marks->count, sizeof *all, by_bytes);
    size_t kept = 1;
    for (size_t i = 1; i < marks->count; i++)
        if (by_bytes(&all[i], &all[kept - 1])) all[kept++] = all[i];
    marks->count = kept;
}

bool shot_mark_pairs(shot *picture, const bk_result *detected) {
    bool stored = true;
    for (size_t i = 0; stored && i < bk_result_count(detected, BK_COUNT_PAIRS); i++) {
        const uint32_t *pair = bk_result_vertices(detected) + 4 * i;
        if (bk_result_faces(detected)[i] == UINT32_MAX)
            stored = bk_array_append(&picture->marks[MARK_EDGE], pair, 2, sizeof(segment));
        else
            stored = shot_mark_vertices(picture, MARK_VERTEX, pair, 1) &&
                     bk_array_append(&picture->hit_faces, pair + 1, 1, sizeof(uint32_t[3]));
    }
    drop_repeats(&picture->marks[MARK_EDGE]);
    drop_repeats(&picture->marks[MARK_VERTEX]);
    return stored;
}

bool shot_colour_zones(shot *picture, const model *shape, const uint32_t *zones) {
    static const uint8_t colours[][3] = {{60, 200, 70},  {170, 80, 240}, {250, 130, 30},
                                         {30, 200, 220}, {240, 90, 160}, {220, 220, 40},
                                         {50, 100, 250}, {20, 150, 120}, {170, 100, 50}};
    static const uint8_t outside[3] = {205, 205, 205};
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        if (shape->roles[v].is_obstacle) continue;
        const uint8_t *colour = colours[zones[v] % (sizeof colours / sizeof *colours)];
        memcpy(picture->vertices[v].colour, zones[v] == UINT32_MAX ? outside : colour, 3);
        if (zones[v] != UINT32_MAX && !shot_mark_vertices(picture, MARK_ZONE, &v, 1)) return false;
    }
    return true;
}

void shot_note(shot *picture, const char *format, ...) {
    const size_t used = strlen(picture->summary);
    va_list values;
    va_start(values, format);
    vsnprintf(picture->summary + used, sizeof picture->summary - used, format, values);
    va_end(values);
}

void shot_free(shot *picture) {
    free(picture->vertices);
    free(picture->hit_faces.data);
    for (int kind = 0; kind < MARK_KINDS; kind++) free(picture->marks[kind].data);
}

#include "meshes.h"

#include "host/tools/generators/shapes.h"

#include <stdlib.h>

/// Makes a new object of the vertices from `first` on.
static bool end_object(bk_suite_mesh *mesh, size_t first) {
    uint32_t *objects = realloc(mesh->objects, mesh->step.vertex_count * sizeof *objects);
    if (!objects) return false;
    mesh->objects = objects;
    for (size_t v = first; v < mesh->step.vertex_count; v++)
        objects[v] = (uint32_t)mesh->object_count;
    mesh->object_count++;
    return true;
}

// ---- Sheets ------------------------------------------------------------------------------------

enum { CROSSING_TRIANGLES = 300, RESTING_TRIANGLES = 2200, PINCHED_TRIANGLES = 100 };

static bool generate(const char *scene, size_t triangles, bk_suite_mesh *mesh) {
    return bk_step_generate(scene, triangles, &mesh->step, NULL) == BK_OK && end_object(mesh, 0);
}

static bool prescribe(bk_suite_mesh *mesh, size_t first, size_t spacing) {
    mesh->prescribed = malloc(mesh->step.vertex_count * sizeof *mesh->prescribed);
    for (size_t v = first; mesh->prescribed && v < mesh->step.vertex_count; v += spacing)
        mesh->prescribed[mesh->prescribed_count++] = (uint32_t)v;
    return mesh->prescribed;
}

bool bk_make_crossing_sheets(bk_suite_mesh *mesh) {
    return generate("pile", CROSSING_TRIANGLES, mesh);
}

bool bk_make_resting_sheets(bk_suite_mesh *mesh) {
    return generate("stack", RESTING_TRIANGLES, mesh) &&
           prescribe(mesh, mesh->step.vertex_count - mesh->step.body_vertex_count, 1);
}

bool bk_make_pinched_sheets(bk_suite_mesh *mesh) {
    return generate("pile", PINCHED_TRIANGLES, mesh) && prescribe(mesh, 0, 2);
}

static bool split_triangles(const bk_generated_step *whole, bk_suite_mesh *mesh) {
    const size_t corners = 3 * whole->triangle_count;
    mesh->prescribed = malloc(corners * sizeof *mesh->prescribed);
    if (!mesh->prescribed || !bk_reserve_mesh(&mesh->step, corners, whole->triangle_count))
        return false;
    const uint32_t pinned = whole->triangles[corners / 2];
    for (uint32_t corner = 0; corner < corners; corner++) {
        const uint32_t v = whole->triangles[corner];
        bk_add_vertex(&mesh->step, (bk_vertex_path){bk_vec_at(whole->start + 3 * v),
                                                    bk_vec_at(whole->end + 3 * v)});
        if (v == pinned) mesh->prescribed[mesh->prescribed_count++] = corner;
        if (corner % 3 == 2) bk_add_triangle(&mesh->step, corner - 2, corner - 1, corner);
    }
    return end_object(mesh, 0);
}

bool bk_make_welded_sheets(bk_suite_mesh *mesh) {
    bk_suite_mesh whole = {0};
    mesh->is_welded = true;
    const bool is_made = bk_make_crossing_sheets(&whole) && split_triangles(&whole.step, mesh);
    bk_suite_mesh_free(&whole);
    return is_made;
}

// ---- Thrown points -----------------------------------------------------------------------------

enum { THROWN_POINTS = 48, TARGET_RINGS = 3 };

bool bk_make_thrown_points(bk_suite_mesh *mesh) {
    bk_generated_step *step = &mesh->step;
    if (!bk_reserve_mesh(step, THROWN_POINTS, 0)) return false;
    for (uint32_t k = 0; k < THROWN_POINTS; k++) {
        const double y = 0.35 * bk_random(27, k, 0), z = 0.35 * bk_random(27, k, 1);
        bk_add_vertex(step, (bk_vertex_path){{-1, y, z}, {0.3 + 0.6 * bk_random(27, k, 2), y, z}});
    }
    return bk_add_ball(step, TARGET_RINGS, 0.5, (bk_vertex_path){{0, 0, 0}, {0, 0, 0}}) &&
           end_object(mesh, 0) && prescribe(mesh, THROWN_POINTS, 1);
}

// ---- A press -----------------------------------------------------------------------------------

enum { PRESS_COLUMNS = 3, PRESS_SHEETS = 4, FLOOR_SHEET = 0, LID_SHEET = PRESS_SHEETS - 1 };

#define PRESS_SPACING (1.5 * BK_PRESS_THICKNESS)
#define HEAVY_MASS 1000

typedef struct press {
    double room; ///< Between the floor and where the lid is wanted, in thicknesses.
    bool holds_floor, holds_lid;
} press;

// The floor and the lid are wider than the sheets between them, and all lie on one slope.
static bk_vertex_path place_in_press(const void *scene, uint32_t sheet, double u, double v) {
    const double width = sheet == FLOOR_SHEET || sheet == LID_SHEET ? 1.5 : 1;
    bk_vec start = bk_yaw((bk_vec){width * u, 0, width * v}, 0.03 * sheet);
    const double slope = 0.07 * start.x + 0.03 * start.z;
    start.y = slope + PRESS_SPACING * sheet;
    bk_vec end = start;
    if (sheet == LID_SHEET) end.y = slope + ((const press *)scene)->room * BK_PRESS_THICKNESS;
    return (bk_vertex_path){start, end};
}

static bool make_press(press how, bk_suite_mesh *mesh) {
    bk_generated_step *step = &mesh->step;
    for (uint32_t sheet = 0; sheet < PRESS_SHEETS; sheet++)
        if (!bk_add_sheet(step, sheet, PRESS_COLUMNS * PRESS_COLUMNS, PRESS_COLUMNS, place_in_press,
                          &how))
            return false;
    mesh->prescribed = malloc(step->vertex_count * sizeof *mesh->prescribed);
    mesh->masses = malloc(step->vertex_count * sizeof *mesh->masses);
    if (!mesh->prescribed || !mesh->masses) return false;
    for (uint32_t v = 0; v < step->vertex_count; v++) {
        const size_t sheet = v / (step->vertex_count / PRESS_SHEETS);
        mesh->masses[v] = sheet == FLOOR_SHEET || sheet == LID_SHEET ? HEAVY_MASS : 1;
        if ((sheet == FLOOR_SHEET && how.holds_floor) || (sheet == LID_SHEET && how.holds_lid))
            mesh->prescribed[mesh->prescribed_count++] = v;
    }
    return end_object(mesh, 0);
}

bool bk_make_jammed_sheets(bk_suite_mesh *mesh) {
    return make_press((press){.room = 1.5, .holds_floor = true, .holds_lid = true}, mesh);
}

bool bk_make_crushed_sheets(bk_suite_mesh *mesh) {
    return make_press((press){.room = -1, .holds_floor = true, .holds_lid = true}, mesh);
}

bool bk_make_anchored_load(bk_suite_mesh *mesh) {
    return make_press((press){.room = -1, .holds_floor = true}, mesh);
}

bool bk_make_free_load(bk_suite_mesh *mesh) {
    return make_press((press){.room = -1}, mesh);
}

// ---- A fan -------------------------------------------------------------------------------------

enum { SPOKES = 160, PLATE_COLUMNS = 4 };

static bk_vertex_path place_plate(const void *scene, uint32_t sheet, double u, double v) {
    (void)scene, (void)sheet;
    const bk_vec point = {0.4 * u, 0.03 * u * v, 0.4 * v};
    return (bk_vertex_path){point, point};
}

bool bk_make_fan(bk_suite_mesh *mesh) {
    bk_generated_step *step = &mesh->step;
    if (!bk_reserve_mesh(step, SPOKES + 1, SPOKES)) return false;
    const uint32_t tip =
        bk_add_vertex(step, (bk_vertex_path){(bk_vec){0.1, 0.2, 0}, (bk_vec){0.13, -0.3, 0.07}});
    for (uint32_t k = 0; k < SPOKES; k++) {
        const double turns = (double)k / SPOKES, ripple = 0.01 * bk_random(25, k, 0);
        bk_add_vertex(step, (bk_vertex_path){bk_yaw((bk_vec){0.7, 0.7 + ripple, 0}, turns),
                                             bk_yaw((bk_vec){0.7, 0.2 + ripple, 0}, turns + 0.01)});
        bk_add_triangle(step, tip, tip + 1 + k, tip + 1 + (k + 1) % SPOKES);
    }
    return bk_add_sheet(step, 0, PLATE_COLUMNS * PLATE_COLUMNS, PLATE_COLUMNS, place_plate, NULL) &&
           end_object(mesh, 0);
}

bool bk_make_slanted_tube(bk_suite_mesh *mesh) {
    bk_generated_step *step = &mesh->step;
    if (!bk_reserve_mesh(step, 2 * SPOKES + 1, 3 * SPOKES)) return false;
    const bk_vec move = {0.013, -0.23, 0.027}, point = {0.1, 0.1, 0};
    const uint32_t tip = bk_add_vertex(step, (bk_vertex_path){point, bk_vec_add(point, move)});
    for (uint32_t k = 0; k < SPOKES; k++) {
        const uint32_t own = tip + 1 + 2 * k, next = tip + 1 + 2 * ((k + 1) % SPOKES);
        for (int ring = 0; ring < 2; ring++) {
            const bk_vec place = bk_vec_step(bk_yaw((bk_vec){0.1, 0.2, 0}, (double)k / SPOKES),
                                             (bk_vec){0.7, 0.8, 0.6}, ring);
            bk_add_vertex(step, (bk_vertex_path){place, bk_vec_add(place, move)});
        }
        bk_add_triangle(step, tip, own, next);
        bk_add_triangle(step, own, own + 1, next);
        bk_add_triangle(step, own + 1, next + 1, next);
    }
    return bk_add_sheet(step, 0, PLATE_COLUMNS * PLATE_COLUMNS, PLATE_COLUMNS, place_plate, NULL) &&
           end_object(mesh, 0);
}

// ---- Solids ------------------------------------------------------------------------------------

bool bk_make_solids(bk_suite_mesh *mesh) {
    static const struct {
        size_t rings;
        double radius;
        bk_vertex_path centre;
    } balls[] = {{5, 0.5, {{0, 0, 0}, {0.02, -0.01, 0.03}}},
                 {3, 0.3, {{0.65, 0.55, 0.1}, {0.5, 0.45, 0.1}}},
                 {3, 0.3, {{-0.6, -0.1, 0.6}, {-0.5, -0.1, 0.5}}},
                 {2, 0.25, {{0.1, -0.6, -0.6}, {0.1, -0.7, -0.6}}}};
    bk_generated_step *step = &mesh->step;
    for (size_t k = 0; k < sizeof balls / sizeof *balls; k++) {
        const size_t first = step->vertex_count;
        if (!bk_add_ball(step, balls[k].rings, balls[k].radius, balls[k].centre) ||
            !end_object(mesh, first))
            return false;
    }
    static const bk_vec loose[] = {{-0.9, 0.7, -0.3}, {0.2, 0.6, -0.8}, {0.7, -0.6, 0.6}};
    if (!bk_reserve_mesh(step, 3, 0)) return false;
    for (int k = 0; k < 2; k++)
        mesh->rod[k] = bk_add_vertex(step, (bk_vertex_path){loose[k], loose[k]});
    bk_add_vertex(step, (bk_vertex_path){loose[2], loose[2]});
    return end_object(mesh, mesh->rod[0]);
}

bool bk_make_bodies(bk_suite_mesh *mesh) {
    if (!bk_make_solids(mesh)) return false;
    mesh->rigid_count = 2;
    for (size_t v = 0; v < mesh->step.vertex_count; v++)
        if (mesh->objects[v] == 1) mesh->step.end[3 * v] += mesh->step.start[3 * v + 2] * 0.3 - 0.2;
    return true;
}

// ---- Degenerate triangles ----------------------------------------------------------------------

enum { LATTICE_SIDE = 4, CLUSTER_VERTICES = LATTICE_SIDE * LATTICE_SIDE, CLUSTER_TRIANGLES = 12 };

/// Vertex (u, v) of a cluster is at `scale * (u * along + v * across)`, and lifted by up to `lift`.
typedef struct cluster {
    bk_vec along, across;
    double lift, scale;
} cluster;

// No plane is across an axis, since the predicates settle those without their long integers.
static const cluster clusters[] = {
    {{1, 0, 1}, {0, 1, 2}, 0, 1},                 // Exactly coplanar.
    {{1, 0, 1}, {0, 1, 2}, 1, 1},                 // On three parallel planes.
    {{1, 0, 1}, {0, 1, 2}, 0x1p-48, 1},           // A few last bits off the plane.
    {{0.9, -0.3, 0.1}, {0.3, 0.7, -0.6}, 0, 1},   // Coplanar but for rounding.
    {{0.9, -0.3, 0.1}, {0.3, 0.7, -0.6}, 0.7, 1}, // Touching but for rounding.
    {{1, 0, 1}, {0, 1, 2}, 1, 0x1p-400},          // Volumes underflow.
    {{1, 0, 1}, {0, 1, 2}, 1, 0x1p-1060},         // Coordinates are denormal.
};

static uint32_t draw(size_t cluster_index, uint32_t what, uint32_t limit) {
    return (uint32_t)((bk_random(26, (int64_t)cluster_index, what) + 1) / 2 * limit);
}

static void add_cluster(bk_generated_step *step, size_t index) {
    const cluster *c = &clusters[index];
    const uint32_t first = (uint32_t)step->vertex_count;
    uint32_t draws = 0;
    for (uint32_t k = 0; k < CLUSTER_VERTICES; k++) {
        const uint32_t column = k % LATTICE_SIDE, row = k / LATTICE_SIDE;
        const double u = column, v = row, lift = c->lift * draw(index, draws++, 3);
        const double apart = 8 * (double)(index + 1); // From the other clusters.
        const bk_vec point = {c->scale * (u * c->along.x + v * c->across.x + apart),
                              c->scale * (u * c->along.y + v * c->across.y),
                              c->scale * (u * c->along.z + v * c->across.z + lift)};
        bk_add_vertex(step, (bk_vertex_path){point, point});
    }
    for (uint32_t k = 0; k < CLUSTER_TRIANGLES; k++, draws += 3)
        bk_add_triangle(step, first + draw(index, draws, CLUSTER_VERTICES),
                        first + draw(index, draws + 1, CLUSTER_VERTICES),
                        first + draw(index, draws + 2, CLUSTER_VERTICES));
}

bool bk_make_degenerate_soup(bk_suite_mesh *mesh) {
    const size_t count = sizeof clusters / sizeof *clusters;
    if (!bk_reserve_mesh(&mesh->step, count * CLUSTER_VERTICES, count * CLUSTER_TRIANGLES))
        return false;
    for (size_t index = 0; index < count; index++) add_cluster(&mesh->step, index);
    return end_object(mesh, 0);
}

bk_scene_options bk_suite_mesh_options(const bk_suite_mesh *mesh) {
    static const uint32_t first_objects[] = {0, 1};
    return (bk_scene_options){.size = sizeof(bk_scene_options),
                              .edges = mesh->rod,
                              .edge_count = mesh->rod[0] != mesh->rod[1],
                              .prescribed = mesh->prescribed,
                              .prescribed_count = mesh->prescribed_count,
                              .masses = mesh->masses,
                              .objects = mesh->objects,
                              .object_count = mesh->object_count,
                              .rigid = first_objects,
                              .rigid_count = mesh->rigid_count,
                              .flags = mesh->is_welded ? BK_SCENE_WELD : 0};
}

void bk_suite_mesh_free(bk_suite_mesh *mesh) {
    bk_step_free(&mesh->step);
    free(mesh->objects);
    free(mesh->prescribed);
    free(mesh->masses);
}

// New normals for an OBJ whose vertices have moved. The old indices cannot stay: exporters share
// one among all faces that point the same way, and those need not move alike.
#include "obj.h"

#include <stdlib.h>

static int by_corner(const void *left, const void *right) {
    const bk_obj_normal *a = left, *b = right;
    if (a->vertex != b->vertex) return a->vertex < b->vertex ? -1 : 1;
    return (a->old_index > b->old_index) - (a->old_index < b->old_index);
}

static int by_corner_and_face(const void *left, const void *right) {
    const bk_obj_normal *a = left, *b = right;
    const int order = by_corner(a, b);
    return order
               ? order
               : (a->first_triangle > b->first_triangle) - (a->first_triangle < b->first_triangle);
}

static bool add_face(bk_obj_walk *walk, const bk_mesh_parts *parts, bk_array *normals) {
    bk_obj_normal normal = {.first_triangle = walk->triangles};
    if (!bk_obj_walk_face(walk)) return false;
    if (walk->triangles > normal.first_triangle)
        normal.direction =
            bk_area_vector(parts->positions, parts->triangles.indices + 3 * normal.first_triangle,
                           walk->triangles - normal.first_triangle);
    const bk_obj_corner *corners = walk->corners.data;
    for (size_t i = 0; i < walk->corners.count; i++) {
        normal.vertex = corners[i].vertex;
        normal.old_index = corners[i].normal;
        if (corners[i].has_normal && !bk_array_append(normals, &normal, 1, sizeof normal))
            return false;
    }
    return true;
}

static void sum_by_corner(bk_array *normals) {
    bk_obj_normal *all = normals->data;
    qsort(all, normals->count, sizeof *all, by_corner_and_face);
    size_t last = 0;
    for (size_t i = 1; i < normals->count; i++) {
        if (by_corner(&all[last], &all[i]) != 0) all[++last] = all[i];
        else all[last].direction = bk_vec_add(all[last].direction, all[i].direction);
    }
    normals->count = last + 1;
    for (size_t i = 0; i < normals->count; i++) all[i].direction = bk_unit_normal(all[i].direction);
}

bool bk_obj_normals_compute(const bk_mesh_parts *parts, bk_array *normals) {
    bk_obj_walk walk = {.cursor.text = parts->original->obj};
    bool stored = true;
    for (bk_span keyword; stored && bk_obj_next_statement(&walk.cursor, &keyword);) {
        walk.vertices += bk_span_is(keyword, "v");
        walk.normals += bk_span_is(keyword, "vn");
        if (bk_span_is(keyword, "f")) stored = add_face(&walk, parts, normals);
    }
    free(walk.corners.data);
    if (stored && normals->count) sum_by_corner(normals);
    return stored;
}

size_t bk_obj_normals_find(const bk_array *normals, const bk_obj_corner *corner) {
    const bk_obj_normal wanted = {.vertex = corner->vertex, .old_index = corner->normal};
    const bk_obj_normal *all = normals->data;
    const bk_obj_normal *found = bsearch(&wanted, all, normals->count, sizeof *all, by_corner);
    return (size_t)(found - all);
}

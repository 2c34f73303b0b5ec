#include "calls.h"

static tangles keep(bk_tangles *t, bk_status status) {
    const size_t count = bk_tangles_count(t, BK_TANGLE_PAIRS),
                 curves = bk_tangles_count(t, BK_TANGLE_CURVES),
                 touching = bk_tangles_count(t, BK_TANGLE_TOUCHING);
    const tangles kept = {
        .status = status,
        .count = count,
        .curve_count = curves,
        .found = bk_tangles_count(t, BK_TANGLE_FOUND),
        .moved = bk_tangles_count(t, BK_TANGLE_MOVED),
        .touching_count = touching,
        .pairs = test_copy(bk_tangles_pairs(t), 2 * count, sizeof(uint32_t)),
        .kinds = test_copy(bk_tangles_kinds(t), count, sizeof(uint32_t)),
        .curves = test_copy(bk_tangles_curves(t), count, sizeof(uint32_t)),
        .curve_starts = test_copy(bk_tangles_curve_starts(t), curves + 1, sizeof(uint32_t)),
        .touching = test_copy(bk_tangles_touching(t), touching, sizeof(uint32_t)),
        .segments = test_copy(bk_tangles_segments(t), 2 * count, sizeof(vector)),
        .curve_points = test_copy(bk_tangles_curve_points(t), bk_tangles_count(t, BK_TANGLE_POINTS),
                                  sizeof(vector))};
    bk_tangles_destroy(t);
    return kept;
}

tangles intersect(bk_context *context, const test_mesh *mesh) {
    bk_scene *scene = open_scene(context, mesh);
    bk_intersect_options options = BK_INTERSECT_OPTIONS_INIT;
    options.flags = BK_INTERSECT_CURVES;
    bk_tangles *found = NULL;
    bk_error error;
    const bk_status status =
        bk_intersect(scene, mesh_view(mesh, mesh->start), &options, &found, &error);
    cr_assert_eq(status, BK_OK, "%s", error.message);
    close_scene(scene);
    return keep(found, status);
}

tangles untangle(bk_context *context, const test_mesh *mesh) {
    return untangle_to(context, mesh, BK_UNTANGLE_SIDE_AUTO);
}

tangles untangle_to(bk_context *context, const test_mesh *mesh, bk_untangle_side side) {
    bk_scene *scene = open_scene(context, mesh);
    bk_untangle_options options = BK_UNTANGLE_OPTIONS_INIT;
    options.thickness = mesh->thickness;
    options.side = side;
    options.flags = BK_INTERSECT_CURVES;
    const size_t count = mesh->vertex_count;
    const bk_output out = {test_allocate(count, sizeof(vector)), count, 0, mesh->scalar};
    bk_tangles *left = NULL;
    bk_error error;
    const bk_status status =
        bk_untangle(scene, mesh_view(mesh, mesh->start), &options, out, &left, &error);
    cr_assert(status == BK_OK || status == BK_PINCHED, "%s", error.message);
    close_scene(scene);
    tangles kept = keep(left, status);
    kept.untangled = mesh_copy(mesh);
    for (size_t v = 0; v < count; v++) {
        const float *narrow = (const float *)out.data + 3 * v;
        kept.untangled->start[v] = kept.untangled->end[v] =
            mesh->scalar == BK_FLOAT ? xyz(narrow[0], narrow[1], narrow[2])
                                     : ((const vector *)out.data)[v];
    }
    return kept;
}

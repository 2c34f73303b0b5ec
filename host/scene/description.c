// Checking the arguments of bk_scene_create.
#include "topology.h"

static void check_indices(const uint32_t *indices, size_t count, size_t width, const char *name,
                          size_t vertex_count, bk_error *error) {
    if (!bk_check_count(count, name, BK_LARGEST_COUNT, error)) return;
    if (count && !indices)
        bk_fail(error, BK_ERROR_INPUT, "the %s count is %zu, but the indices are NULL", name,
                count);
    else
        for (size_t k = 0; k < count * width && error->status == BK_OK; k++)
            if (indices[k] >= vertex_count)
                bk_fail(error, BK_ERROR_INPUT, "%s %zu names vertex %u, but there are %zu vertices",
                        name, k / width, indices[k], vertex_count);
}

static void check_one_object(const uint32_t *indices, size_t count, size_t width, const char *name,
                             const uint32_t *objects, bk_error *error) {
    for (size_t k = 0; k < count * width && error->status == BK_OK; k++)
        if (objects[indices[k]] != objects[indices[k - k % width]])
            bk_fail(error, BK_ERROR_INPUT, "%s %zu has vertices in two objects", name, k / width);
}

static void check_guides(const bk_scene_options *options, size_t vertex_count, bk_error *error) {
    if (options->guide_count && !options->guides) {
        bk_fail(error, BK_ERROR_INPUT, "the guide count is %zu, but the guides are NULL",
                options->guide_count);
        return;
    }
    for (size_t k = 0; k < options->guide_count && error->status == BK_OK; k++) {
        const bk_guide *guide = &options->guides[k];
        const double *d = guide->direction, size = fabs(d[0]) + fabs(d[1]) + fabs(d[2]);
        if (guide->vertex >= vertex_count)
            bk_fail(error, BK_ERROR_INPUT, "guide %zu names vertex %u, but there are %zu vertices",
                    k, guide->vertex, vertex_count);
        if (guide->kind != BK_GUIDE_LINE && guide->kind != BK_GUIDE_PLANE)
            bk_fail(error, BK_ERROR_INPUT,
                    "the kind of guide %zu is %d, neither a line nor a plane", k, (int)guide->kind);
        if (!(size > 0 && size <= BK_LARGEST_COORDINATE))
            bk_fail(error, BK_ERROR_INPUT,
                    "the direction of guide %zu is (%g, %g, %g); it must be finite and not zero", k,
                    d[0], d[1], d[2]);
    }
}

static void check_excluded(const bk_scene_options *options, size_t vertex_count, bk_error *error) {
    if (!options->vertex_groups)
        check_indices(options->excluded, options->excluded_count, 2, "excluded pair", vertex_count,
                      error);
    else if (bk_check_count(options->excluded_count, "excluded pair", BK_LARGEST_COUNT, error) &&
             options->excluded_count && !options->excluded)
        bk_fail(error, BK_ERROR_INPUT, "the excluded pair count is %zu, but the pairs are NULL",
                options->excluded_count);
}

static void check_rigid(const bk_scene_options *options, size_t vertex_count, bk_error *error) {
    const size_t objects = options->objects ? options->object_count : 1;
    if (!bk_check_count(options->rigid_count, "rigid object", BK_LARGEST_COUNT, error)) return;
    if (options->rigid_count && !options->rigid)
        bk_fail(error, BK_ERROR_INPUT, "the rigid object count is %zu, but the objects are NULL",
                options->rigid_count);
    for (size_t k = 0; options->rigid && k < options->rigid_count; k++)
        if (options->rigid[k] >= objects)
            bk_fail(error, BK_ERROR_INPUT, "rigid names object %u, but there are %zu objects",
                    options->rigid[k], objects);
    for (size_t v = 0; options->rigid && options->masses && v < vertex_count; v++)
        for (size_t k = 0; options->masses[v] == 0 && k < options->rigid_count; k++)
            if (options->rigid[k] == (options->objects ? options->objects[v] : 0)) {
                bk_fail(error, BK_ERROR_INPUT,
                        "the rigid object %u has no mass at vertex %zu; its mass and inertia come "
                        "from its vertices' masses, which must be positive",
                        options->rigid[k], v);
                return;
            }
}

bool bk_check_description(bk_view *rest, bk_triangles triangles, const bk_scene_options *options,
                          bk_error *error) {
    const size_t count = rest->count;
    bk_check_count(count, "vertex", BK_LARGEST_COUNT, error);
    bk_check_count(options->guide_count, "guide", BK_LARGEST_COUNT, error);
    if (options->objects) bk_check_count(options->object_count, "object", BK_LARGEST_COUNT, error);
    if (options->flags & BK_SCENE_OWN_RESTS)
        bk_fail(error, BK_ERROR_INPUT,
                "options.flags has BK_SCENE_OWN_RESTS, but options.worlds is 0");
    bk_check_flags(options->flags, BK_SCENE_WELD, error);
    if (!bk_check_points(rest, "rest", count, error)) return false;
    check_indices(triangles.indices, triangles.count, 3, "triangle", count, error);
    check_indices(options->edges, options->edge_count, 2, "edge", count, error);
    check_indices(options->prescribed, options->prescribed_count, 1, "prescribed entry", count,
                  error);
    for (size_t v = 0; v < count && error->status == BK_OK; v++) {
        if (options->thickness &&
            !(options->thickness[v] >= 0 && options->thickness[v] <= BK_LARGEST_COORDINATE))
            bk_fail(error, BK_ERROR_INPUT,
                    "the thickness of vertex %zu is %g; it must be from 0 to %g", v,
                    options->thickness[v], BK_LARGEST_COORDINATE);
        if (options->objects && options->objects[v] >= options->object_count)
            bk_fail(error, BK_ERROR_INPUT, "vertex %zu is in object %u, but object_count is %zu", v,
                    options->objects[v], options->object_count);
    }
    for (size_t k = 0; options->friction && k < (options->objects ? options->object_count : 1); k++)
        if (!(options->friction[k] >= 0 && options->friction[k] <= BK_LARGEST_FRICTION))
            bk_fail(error, BK_ERROR_INPUT,
                    "the friction of object %zu is %g; it must be from 0 to %g", k,
                    options->friction[k], BK_LARGEST_FRICTION);
    check_guides(options, count, error);
    check_excluded(options, count, error);
    check_rigid(options, count, error);
    if (options->objects) {
        check_one_object(triangles.indices, triangles.count, 3, "triangle", options->objects,
                         error);
        check_one_object(options->edges, options->edge_count, 2, "edge", options->objects, error);
    }
    return error->status == BK_OK;
}

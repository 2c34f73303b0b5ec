// An object's kind, material, mesh and place.
#include "draft.h"
#include "host/sim/model/turn.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 64 };

static bool check_keys(bk_json_node node) {
    const char *keys[MOST_KEYS] = {
        "kind",   "name",      "mesh",    "shape",      "sequence", "sequence_rate",  "scale",
        "rotate", "translate", "rest",    "rest_scale", "radius",   "self_collision", "velocity",
        "pin",    "motion",    "handles", "masses",     "copies",   "contacts",       "tolerance",
        "start",  "grain",     "group",   "ignores",    "regions"};
    size_t count = 0;
    while (keys[count]) count++;
    for (size_t i = 0; bk_sim_material_keys[i].key && count + 1 < MOST_KEYS; i++)
        keys[count++] = bk_sim_material_keys[i].key;
    return bk_node_keys(node, keys);
}

static bool forbid(bk_json_node node, const char *const *keys, const char *reason) {
    for (; *keys; keys++)
        if (bk_node_at(node, *keys).value)
            return BK_NODE_FAIL(bk_node_at(node, *keys), "%s", reason);
    return true;
}

static bool read_kind(bk_json_node node, bk_sim_kind *kind) {
    int index = 0;
    if (!bk_node_require(bk_node_at(node, "kind")) ||
        !bk_node_choice(bk_node_at(node, "kind"), BK_WORDS("cloth", "rod", "obstacle", "rigid"),
                        &index))
        return false;
    *kind = (bk_sim_kind)index;
    if (*kind == BK_SIM_RIGID
            ? !forbid(node, BK_WORDS("pin", "motion", "handles"),
                      "is not for a rigid object, which is free; a seam can hold it") ||
                  !forbid(node, BK_WORDS("rest", "rest_scale", "self_collision"),
                          "is not for a rigid object, which keeps its shape")
            : !forbid(node, BK_WORDS("mass"), "is only for rigid objects"))
        return false;
    if (bk_node_at(node, "mass").value &&
        !forbid(node, BK_WORDS("density"), "says the same as \"mass\"; keep one"))
        return false;
    if (*kind != BK_SIM_OBSTACLE)
        return forbid(node, BK_WORDS("sequence", "contacts"), "is only for obstacles");
    return forbid(node, BK_WORDS("pin", "masses", "velocity", "rest", "rest_scale", "start"),
                  "is not for obstacles, which only their \"motion\" or \"sequence\" moves");
}

static bool read_material(bk_json_node node, bk_sim_object *object) {
    object->material = bk_sim_default_material(object->kind);
    if (object->kind == BK_SIM_OBSTACLE) object->material.thickness = BK_DRAFT_NO_THICKNESS;
    for (const bk_sim_material_key *key = bk_sim_material_keys; key->key; key++) {
        const bk_range range = {key->least, key->most, key->excludes_least};
        double *field = (double *)((char *)&object->material + key->offset);
        if (!bk_node_number(bk_node_at(node, key->key), range, field)) return false;
        if (field != &object->material.thickness || !bk_node_at(node, "radius").value) continue;
        const bk_range radii = {range.least / 2, range.most / 2, range.excludes_least};
        if (!forbid(node, BK_WORDS("thickness"), "says the same as \"radius\"; keep one") ||
            !bk_node_number(bk_node_at(node, "radius"), radii, field))
            return false;
        *field *= 2;
    }
    object->self_collision = object->kind != BK_SIM_RIGID;
    return bk_node_flag(bk_node_at(node, "self_collision"), &object->self_collision);
}

static bool read_contacts(bk_json_node node, bk_sim_object *object) {
    int index = 0;
    if (!bk_node_choice(bk_node_at(node, "contacts"), BK_WORDS("mesh", "field", "hull"), &index))
        return false;
    object->contacts = (bk_sim_contact_source)index;
    if (object->contacts == BK_SIM_CONTACTS_MESH)
        return forbid(node, BK_WORDS("tolerance"), "needs \"contacts\" from a field or a hull");
    return forbid(node, BK_WORDS("sequence", "handles"),
                  "would deform an obstacle whose \"contacts\" need it rigid") &&
           bk_node_number(bk_node_at(node, "tolerance"), BK_RANGE_POSITIVE, &object->tolerance);
}

/// For the object that was added last, and so has the last motion if it has any.
static bool check_rigid(const bk_draft *draft, bk_json_node node, const bk_sim_object *object) {
    if (object->contacts == BK_SIM_CONTACTS_MESH) return true;
    if (object->triangle_count == 0)
        return BK_NODE_FAIL(bk_node_at(node, "contacts"), "needs an obstacle with faces");
    if (!bk_node_at(node, "motion").value) return true;
    const bk_sim_motion *motion =
        (const bk_sim_motion *)draft->motions.data + draft->motions.count - 1;
    for (uint32_t k = 1; k < motion->key_count; k++)
        if (bk_geometry_distance(motion->keys[k].scale, motion->keys[0].scale) > 0)
            return BK_NODE_FAIL(bk_node_at(node, "motion"),
                                "scales an obstacle whose \"contacts\" need it rigid");
    return true;
}

static bool read_geometry(const bk_draft *draft, bk_json_node node, bk_sim_kind kind,
                          uint32_t copies, bk_geometry *geometry) {
    const bk_json_node mesh = bk_node_at(node, "mesh"), shape = bk_node_at(node, "shape");
    const bk_json_node sequence = bk_node_at(node, "sequence");
    const bool is_cache = bk_names_cache(sequence);
    if ((mesh.value && !is_cache) + !!shape.value + !!sequence.value != 1)
        return BK_NODE_FAIL(node, "needs exactly one of \"mesh\", \"shape\" and \"sequence\"");
    if (!sequence.value && !forbid(node, BK_WORDS("sequence_rate"), "needs a \"sequence\""))
        return false;
    const size_t room = BK_SIM_MOST_VERTICES - draft->start.count;
    const size_t pose_room = (BK_SIM_MOST_POSE_VERTICES - draft->pose_vertices) / copies;
    const uint32_t resolution = bk_sim_is_elastic(kind) ? draft->resolution : 0;
    if ((is_cache && !bk_read_cache(sequence, mesh, draft, pose_room, geometry)) ||
        (mesh.value && !is_cache && !bk_read_mesh(mesh, draft, geometry)) ||
        (shape.value && !bk_read_shape(shape, resolution, room, geometry)) ||
        (sequence.value && !is_cache && !bk_read_sequence(sequence, draft, pose_room, geometry)))
        return false;
    if (kind == BK_SIM_CLOTH && !geometry->triangles.count)
        return BK_NODE_FAIL(node, "cloth needs triangles; for edges the \"kind\" is \"rod\"");
    if (kind == BK_SIM_ROD && (geometry->triangles.count || !geometry->edges.count))
        return BK_NODE_FAIL(node, "a rod needs edges and no faces, as \"polyline\" has");
    const size_t primitives = geometry->triangles.count + geometry->edges.count;
    if (draft->triangles.count + draft->edges.count + primitives * copies >
        4 * (size_t)BK_SIM_MOST_VERTICES)
        return BK_NODE_FAIL(node, "brings the scene above the limit of %d triangles and edges",
                            4 * BK_SIM_MOST_VERTICES);
    return bk_geometry_fits(node, (double)geometry->vertex_count * copies, room);
}

/// Takes a point from an object's own coordinates into the scene.
typedef struct placement {
    double axes[3][3]; ///< Where the unit vectors go.
    double translate[3];
} placement;

typedef struct copying {
    uint32_t count;
    double offset[3], axis[3], degrees;
} copying;

static void turn_placement(placement *place, const double axis[3], double degrees) {
    for (int k = 0; k < 3; k++) bk_sim_rotate(axis, bk_sim_turn_of(degrees), place->axes[k]);
}

static bool read_rotation(bk_json_node node, placement *place) {
    double axis[3] = {0, 1, 0}, degrees = 0;
    if (!bk_node_keys(node, BK_WORDS("axis", "degrees")) ||
        !bk_node_direction(bk_node_at(node, "axis"), axis) ||
        !bk_node_require(bk_node_at(node, "degrees")) ||
        !bk_node_number(bk_node_at(node, "degrees"), BK_RANGE_DEGREES, &degrees))
        return false;
    turn_placement(place, axis, degrees);
    return true;
}

static bool read_placement(bk_json_node node, placement *place) {
    double scale[3] = {1, 1, 1};
    if (!bk_node_sizes(bk_node_at(node, "scale"), 3, scale)) return false;
    *place = (placement){.axes = {{scale[0], 0, 0}, {0, scale[1], 0}, {0, 0, scale[2]}}};
    const bk_json_node rotate = bk_node_at(node, "rotate");
    if (rotate.value && !json_is_array(rotate.value) && !read_rotation(rotate, place)) return false;
    for (size_t i = 0; i < json_array_size(rotate.value); i++)
        if (!read_rotation(bk_node_item(rotate, i), place)) return false;
    return bk_node_point(bk_node_at(node, "translate"), place->translate);
}

static bool read_copying(bk_json_node node, copying *copies) {
    *copies = (copying){.count = 1, .axis = {0, 1, 0}};
    return !node.value ||
           (bk_node_keys(node, BK_WORDS("count", "offset", "axis", "degrees")) &&
            bk_node_require(bk_node_at(node, "count")) &&
            bk_node_whole(bk_node_at(node, "count"), 1, BK_SIM_MOST_OBJECTS, &copies->count) &&
            bk_node_point(bk_node_at(node, "offset"), copies->offset) &&
            bk_node_direction(bk_node_at(node, "axis"), copies->axis) &&
            bk_node_number(bk_node_at(node, "degrees"), BK_RANGE_DEGREES, &copies->degrees));
}

static bool append_placed(bk_json_node node, const placement *place, const bk_array *own,
                          bk_array *placed) {
    if (!bk_array_reserve(placed, own->count, sizeof(double[3]))) return BK_NODE_NO_MEMORY(node);
    for (size_t i = 0; i < own->count; i++) {
        const double *from = (const double *)own->data + 3 * i;
        double *to = (double *)placed->data + 3 * placed->count++;
        for (int k = 0; k < 3; k++) {
            to[k] = from[0] * place->axes[0][k] + from[1] * place->axes[1][k] +
                    from[2] * place->axes[2][k] + place->translate[k];
            if (!(fabs(to[k]) <= BK_SIM_MOST_LENGTH))
                return BK_NODE_FAIL(node, "a vertex lies at %c = %g, beyond the limit of %g m",
                                    'x' + k, to[k], BK_SIM_MOST_LENGTH);
        }
    }
    return true;
}

/// The rest shape as the file gives it.
typedef struct resting {
    bk_geometry mesh; ///< Empty where it is the object's own.
    bool is_straight, is_flat;
    double scale;
} resting;

static bool is_chain(const bk_geometry *geometry) {
    const uint32_t *ends = geometry->edges.data;
    bool is_in_order = !geometry->triangles.count;
    for (size_t e = 0; e < geometry->edges.count; e++)
        is_in_order &= ends[2 * e] == e && ends[2 * e + 1] == e + 1;
    return is_in_order && geometry->edges.count + 1 == geometry->vertex_count;
}

static bool read_rest(const bk_draft *draft, bk_json_node node, const bk_geometry *geometry,
                      resting *rest) {
    const bk_json_node name = bk_node_at(node, "rest");
    if (!bk_node_number(bk_node_at(node, "rest_scale"), BK_RANGE(0.01, 100), &rest->scale))
        return false;
    if (!name.value) return true;
    const char *word = json_is_string(name.value) ? json_string_value(name.value) : "";
    rest->is_straight = strcmp(word, "straight") == 0;
    rest->is_flat = strcmp(word, "uv") == 0;
    if (rest->is_flat)
        return geometry->triangles.count || BK_NODE_FAIL(name, "only cloth has a flat pattern");
    if (rest->is_straight)
        return is_chain(geometry) ||
               BK_NODE_FAIL(name, "only a rod that joins each vertex to the next can be straight");
    if (!bk_read_mesh(name, draft, &rest->mesh)) return false;
    // Only the counts: the two files may split a polygon differently.
    return (rest->mesh.vertex_count == geometry->vertex_count &&
            rest->mesh.triangles.count == geometry->triangles.count) ||
           BK_NODE_FAIL(name, "has %u vertices and %zu triangles, but the object has %u and %zu",
                        rest->mesh.vertex_count, rest->mesh.triangles.count, geometry->vertex_count,
                        geometry->triangles.count);
}

static void swap_arrays(bk_array *a, bk_array *b) {
    const bk_array spare = *a;
    *a = *b;
    *b = spare;
}

/// The mesh's own positions become the rest shape, unless there is another.
static bool read_start(const bk_draft *draft, bk_json_node node, bk_geometry *geometry,
                       resting *rest) {
    const bk_json_node name = bk_node_at(node, "start");
    if (!name.value) return true;
    bk_geometry start = {0};
    const bool is_read =
        (bk_names_cache(name) ? bk_read_cache(name, bk_node_at(node, "mesh"), draft,
                                              BK_SIM_MOST_POSE_VERTICES, &start)
                              : bk_read_mesh(name, draft, &start)) &&
        (start.vertex_count == geometry->vertex_count ||
         BK_NODE_FAIL(name, "has %u vertices, but the object has %u", start.vertex_count,
                      geometry->vertex_count));
    start.points.count = start.vertex_count; // Of a cache, only the first frame.
    if (is_read) swap_arrays(&geometry->points, &start.points);
    if (is_read && !rest->mesh.vertex_count && !rest->is_flat) {
        swap_arrays(&rest->mesh.points, &start.points);
        rest->mesh.vertex_count = start.vertex_count;
    }
    bk_geometry_free(&start);
    return is_read;
}

/// A draped mesh often has lost what the file of its rest shape still says.
static void inherit_pattern(bk_geometry *geometry, bk_geometry *rest) {
    if (!geometry->uv.count && bk_geometry_matches(geometry, rest))
        swap_arrays(&geometry->uv, &rest->uv);
    if (!geometry->stitches.count) swap_arrays(&geometry->stitches, &rest->stitches);
}

/// What turns texture coordinates into metres, or 0 if they are not the rest shape.
static bool read_flat_scale(bk_json_node node, const resting *rest, double *flat_scale) {
    double scale[3] = {1, 1, 1};
    if (!rest->is_flat) return true;
    if (!bk_node_sizes(bk_node_at(node, "scale"), 3, scale)) return false;
    *flat_scale = scale[0] * rest->scale;
    return (scale[0] == scale[1] && scale[0] == scale[2]) ||
           BK_NODE_FAIL(bk_node_at(node, "scale"), "must be one number with a \"rest\" of \"uv\"");
}

/// Takes a direction within the object into the scene.
static void place_warp(const placement *place, double warp[3]) {
    bk_vec sum = {0, 0, 0};
    for (int k = 0; k < 3; k++) sum = bk_vec_step(sum, bk_vec_at(place->axes[k]), warp[k]);
    sum = bk_vec_unit(sum);
    memcpy(warp, &sum, sizeof sum);
}

static void reshape_rest(const resting *rest, double (*points)[3], uint32_t count) {
    double previous[3] = {points[0][0], points[0][1], points[0][2]};
    for (uint32_t v = 1; rest->is_straight && v < count; v++) {
        const double length = bk_geometry_distance(points[v], previous);
        memcpy(previous, points[v], sizeof previous);
        memcpy(points[v], points[v - 1], sizeof previous);
        points[v][0] += length;
    }
    for (uint32_t v = 1; rest->scale != 1 && v < count; v++)
        for (int k = 0; k < 3; k++)
            points[v][k] = points[0][k] + rest->scale * (points[v][k] - points[0][k]);
}

static bool append_vertices(bk_draft *draft, const bk_sim_object *object, const double *start,
                            const double velocity[3], const bk_sim_surface *surface) {
    const uint8_t is_prescribed = object->kind == BK_SIM_OBSTACLE;
    const double no_mass = 0;
    bool is_stored = bk_array_append(&draft->start, start, object->vertex_count, sizeof(double[3]));
    for (uint32_t v = 0; is_stored && v < object->vertex_count; v++)
        is_stored = bk_array_append(&draft->velocity, velocity, 1, sizeof(double[3])) &&
                    bk_array_append(&draft->added_mass, &no_mass, 1, sizeof no_mass) &&
                    bk_array_append(&draft->surfaces, surface, 1, sizeof *surface) &&
                    bk_array_append(&draft->prescribed, &is_prescribed, 1, 1);
    return is_stored;
}

static bool add_copy(bk_draft *draft, bk_json_node node, bk_sim_object object,
                     const placement *place, const bk_geometry *geometry, const resting *rest) {
    object.first_vertex = (uint32_t)draft->start.count;
    object.vertex_count = geometry->vertex_count;
    object.first_triangle = (uint32_t)draft->triangles.count;
    object.triangle_count = (uint32_t)geometry->triangles.count;
    object.first_edge = (uint32_t)draft->edges.count;
    object.edge_count = (uint32_t)geometry->edges.count;
    bk_array own_rest = rest->mesh.vertex_count ? rest->mesh.points : geometry->points;
    own_rest.count = geometry->vertex_count;
    double velocity[3] = {0};
    bk_sim_surface surface = {.friction = object.material.friction};
    place_warp(place, object.warp);
    if (!bk_node_point(bk_node_at(node, "velocity"), velocity) ||
        !bk_read_surface(node, &surface) || !append_placed(node, place, &own_rest, &draft->rest))
        return false;
    reshape_rest(rest, (double(*)[3])draft->rest.data + object.first_vertex, object.vertex_count);

    bk_array poses = {0};
    const bool is_added =
        append_placed(node, place, &geometry->points, &poses) &&
        ((append_vertices(draft, &object, poses.data, velocity, &surface) &&
          bk_array_append_shifted(&draft->triangles, &geometry->triangles, 3,
                                  object.first_vertex) &&
          bk_array_append_shifted(&draft->edges, &geometry->edges, 2, object.first_vertex) &&
          bk_array_append(&draft->objects, &object, 1, sizeof object)) ||
         BK_NODE_NO_MEMORY(node)) &&
        bk_draft_rig_object(draft, node, poses.data, 1 + geometry->later_poses) &&
        (object.kind == BK_SIM_OBSTACLE || bk_draft_add_stitches(draft, node, geometry)) &&
        check_rigid(draft, node, &object);
    free(poses.data);
    return is_added;
}

static bool add_entry(bk_draft *draft, bk_json_node node, uint32_t copies) {
    bk_draft_entry entry = {
        .name = "", .first_object = (uint32_t)draft->objects.count, .copies = copies};
    entry.first_file = draft->files->count;
    const bk_json_node name = bk_node_at(node, "name");
    if (!bk_node_text(name, &entry.name)) return false;
    const bk_draft_entry *others = draft->entries.data;
    for (size_t i = 0; name.value && i < draft->entries.count; i++)
        if (strcmp(others[i].name, entry.name) == 0)
            return BK_NODE_FAIL(name, "objects[%zu] has this name already", i);
    if (draft->objects.count + copies > BK_SIM_MOST_OBJECTS)
        return BK_NODE_FAIL(node, "brings the scene above the limit of %d objects",
                            BK_SIM_MOST_OBJECTS);
    return bk_array_append(&draft->entries, &entry, 1, sizeof entry) || BK_NODE_NO_MEMORY(node);
}

bool bk_draft_add_object(bk_draft *draft, bk_json_node object) {
    bk_sim_object common = {0};
    placement first;
    copying copies;
    if (!check_keys(object) || !read_kind(object, &common.kind) ||
        !read_material(object, &common) || !read_contacts(object, &common) ||
        !read_placement(object, &first) || !read_copying(bk_node_at(object, "copies"), &copies) ||
        !add_entry(draft, object, copies.count))
        return false;
    bk_geometry *geometry =
        &((bk_draft_entry *)draft->entries.data)[draft->entries.count - 1].geometry;
    resting rest = {.scale = 1};
    double flat_scale = 0;
    bool is_added = read_geometry(draft, object, common.kind, copies.count, geometry) &&
                    (bk_geometry_find_panels(geometry) || BK_NODE_NO_MEMORY(object)) &&
                    read_rest(draft, object, geometry, &rest) &&
                    read_start(draft, object, geometry, &rest) &&
                    read_flat_scale(object, &rest, &flat_scale);
    if (is_added) inherit_pattern(geometry, &rest.mesh);
    is_added = is_added && bk_draft_weave_object(draft, object, geometry, flat_scale, &common);
    for (uint32_t copy = 0; is_added && copy < copies.count; copy++) {
        placement place = first;
        turn_placement(&place, copies.axis, copy * copies.degrees);
        for (int k = 0; k < 3; k++) place.translate[k] += copy * copies.offset[k];
        is_added = add_copy(draft, object, common, &place, geometry, &rest);
    }
    bk_geometry_free(&rest.mesh);
    return is_added;
}

#include "step.h"

#include "host/base/arguments.h"
#include "lists.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct step_object {
    bk_frame_files files;
    bk_mesh *first;
    bk_mesh *latest; ///< NULL while the first frame is the latest.
} step_object;

struct bk_step_reader {
    const bk_step_files *files;
    step_object *objects;
    size_t object_count, frame;
    /// The triangles and edges of all objects, and their positions. Where a lone mesh's own frames
    /// have the same, these are NULL, to save memory.
    bk_mesh *topology, *start, *end;
    bk_array vertex_objects, prescribed, guides, attachments;
    double *masses, *thickness;
    uint32_t *rigid;
    size_t rigid_count;
    bk_object_traits traits;
    bk_arena memory; ///< Owns `rigid`, and `traits` if there are rigid objects.
};

// A missing last frame should not come to light after an hour's work.
static bk_status check_files(bk_frame_files files, size_t frames, bk_error *error) {
    if (files.count != 1 && files.count != frames)
        return BK_BAD_INPUT(error, files.paths[0],
                            "this obstacle has %zu %s; give 1, or one for each of the %zu "
                            "frames",
                            files.count, bk_is_point_cache(*files.paths) ? "frames" : "files",
                            frames);
    for (size_t i = 0; i < files.count; i++)
        if (!bk_may_read(files.paths[i])) return BK_CANNOT(error, files.paths[i], "open", errno);
    return BK_OK;
}

static bool add_topology(bk_step_reader *reader, uint32_t id) {
    const bk_mesh *mesh = reader->objects[id].first;
    const uint32_t shift = (uint32_t)reader->vertex_objects.count;
    for (uint32_t vertex = shift; vertex < shift + mesh->positions.count; vertex++) {
        if (!bk_array_append(&reader->vertex_objects, &id, 1, sizeof id)) return false;
        if (id && !bk_array_append(&reader->prescribed, &vertex, 1, sizeof vertex)) return false;
    }
    if (!reader->topology) return true;
    return bk_array_append_shifted(&reader->topology->triangles, &mesh->triangles, 3, shift) &&
           bk_array_append_shifted(&reader->topology->edges, &mesh->edges, 2, shift);
}

/// The core refuses the same, but knows no file to name.
static bk_status check_range(const bk_mesh *mesh, const char *path, bk_error *error) {
    const double *values = mesh->scalar == BK_DOUBLE ? mesh->positions.data : NULL;
    for (size_t k = 0; values && k < 3 * mesh->positions.count; k++)
        if (fabs(values[k]) > BK_LARGEST_COORDINATE)
            return BK_BAD_INPUT(error, path, "%c of vertex %zu is beyond 1e100 in size",
                                "xyz"[k % 3], k / 3);
    return BK_OK;
}

static bk_status read_first_frames(bk_step_reader *reader, bk_error *error) {
    const bk_step_files *files = reader->files;
    for (size_t i = 0; i < reader->object_count; i++) {
        reader->objects[i].files = i ? files->obstacles[i - 1] : files->mesh;
        BK_TRY(check_files(reader->objects[i].files, files->mesh.count, error));
    }
    for (size_t i = 0; i < reader->object_count; i++) {
        step_object *part = &reader->objects[i];
        const char *path = part->files.paths[0];
        BK_TRY(bk_frames_load(part->files, 0, NULL, files->log, &part->first, error));
        BK_TRY(check_range(part->first, path, error));
        if (part->first->positions.count > BK_MOST_VERTICES - reader->vertex_objects.count)
            return BK_BAD_INPUT(error, path, "more than %u vertices in all", BK_MOST_VERTICES);
        if (!add_topology(reader, (uint32_t)i)) return BK_NO_MEMORY(error, path);
    }
    return BK_OK;
}

// Obstacles get 0: they are prescribed, so they need no mass.
static bk_status read_values(const bk_step_reader *reader, const char *path, const char *what,
                             double **values, bk_error *error) {
    if (!path || reader->vertex_objects.count == 0) return BK_OK;
    *values = calloc(reader->vertex_objects.count, sizeof **values);
    if (!*values) return BK_NO_MEMORY(error, path);
    return bk_values_read(path, what, bk_step_reader_mesh(reader)->positions.count, *values, error);
}

static bk_status check_free_vertices_have_mass(const bk_step_reader *reader, bk_error *error) {
    const size_t count = reader->vertex_objects.count;
    bool *prescribed = calloc(count, sizeof *prescribed);
    if (!prescribed) return BK_NO_MEMORY(error, reader->files->masses);
    for (size_t i = 0; i < reader->prescribed.count; i++)
        prescribed[((const uint32_t *)reader->prescribed.data)[i]] = true;
    size_t vertex = 0;
    while (vertex < count && (prescribed[vertex] || reader->masses[vertex] > 0)) vertex++;
    free(prescribed);
    if (vertex == count) return BK_OK;
    return BK_BAD_INPUT(error, reader->files->masses, "vertex %zu has mass 0 but is not pinned",
                        vertex);
}

static bk_status read_lists(bk_step_reader *reader, bk_error *error) {
    const bk_step_files *files = reader->files;
    const size_t own_count = bk_step_reader_mesh(reader)->positions.count;
    if (files->pins) BK_TRY(bk_indices_read(files->pins, own_count, &reader->prescribed, error));
    if (files->guides) BK_TRY(bk_guides_read(files->guides, own_count, &reader->guides, error));
    if (files->attachments)
        BK_TRY(bk_attachments_read(files->attachments, reader->vertex_objects.count,
                                   &reader->attachments, error));
    BK_TRY(read_values(reader, files->thickness, "thickness", &reader->thickness, error));
    BK_TRY(read_values(reader, files->masses, "mass", &reader->masses, error));
    return reader->masses ? check_free_vertices_have_mass(reader, error) : BK_OK;
}

static bool prescribe(bk_step_reader *reader, bk_vertex_range range) {
    for (uint32_t vertex = range.first; vertex < range.first + range.count; vertex++)
        if (!bk_array_append(&reader->prescribed, &vertex, 1, sizeof vertex)) return false;
    return true;
}

static bk_status assign_roles(bk_step_reader *reader, bk_error *error) {
    const bk_mesh_roles *roles = &reader->files->roles;
    const size_t count = bk_step_reader_mesh(reader)->positions.count;
    if (roles->source && roles->vertex_count != count)
        return BK_BAD_INPUT(error, roles->source, "it lists %zu vertices, but %s has %zu",
                            roles->vertex_count, reader->files->mesh.paths[0], count);
    uint32_t *objects = reader->vertex_objects.data;
    for (size_t i = 0; objects && i < roles->obstacle_count; i++)
        for (uint32_t k = 0; k < roles->obstacles[i].count; k++)
            objects[roles->obstacles[i].first + k] = (uint32_t)(reader->object_count + i);
    for (size_t i = 0; i < roles->prescribed_count; i++)
        if (!prescribe(reader, roles->prescribed[i])) return BK_NO_MEMORY(error, roles->source);
    return BK_OK;
}

/// A copy of the values of `count` objects, in which the rigid ones have the first.
static void *with_rigid_values(bk_step_reader *reader, const void *values, size_t count,
                               size_t size) {
    char *all = values ? bk_arena_take(&reader->memory, count + reader->rigid_count, size) : NULL;
    for (size_t k = 0; all && k < count + reader->rigid_count; k++)
        memcpy(all + k * size, (const char *)values + (k < count ? k * size : 0), size);
    return all;
}

static bk_status add_rigid_objects(bk_step_reader *reader, const double *numbers, bk_error *error) {
    const char *path = reader->files->rigid;
    const size_t count = bk_step_reader_mesh(reader)->positions.count,
                 first = reader->object_count + reader->files->roles.obstacle_count;
    uint32_t *objects = reader->vertex_objects.data;
    // Objects count from 1 here, so a rigid one that is still 0 has no vertex.
    if (!BK_TAKE(&reader->memory, reader->rigid, count + 1)) return BK_NO_MEMORY(error, path);
    for (size_t v = 0; v < count; v++) {
        if (numbers[v] != floor(numbers[v]) || numbers[v] > (double)count)
            return BK_BAD_INPUT(error, path,
                                "vertex %zu has the number %g; it must be 0, or count the rigid "
                                "objects from 1",
                                v, numbers[v]);
        const size_t number = (size_t)numbers[v];
        if (number) objects[v] = reader->rigid[number - 1] = (uint32_t)(first + number - 1);
        reader->rigid_count = BK_MAX(reader->rigid_count, number);
    }
    for (size_t k = 0; k < reader->rigid_count; k++)
        if (!reader->rigid[k])
            return BK_BAD_INPUT(error, path, "no vertex has the number %zu, but some have %zu",
                                k + 1, reader->rigid_count);
    bk_object_traits *own = &reader->traits;
    *own = (bk_object_traits){
        with_rigid_values(reader, own->friction, first, sizeof *own->friction),
        with_rigid_values(reader, own->groups, first, sizeof *own->groups),
        with_rigid_values(reader, own->masks, first, sizeof *own->masks),
        with_rigid_values(reader, own->self_collision, first, sizeof *own->self_collision)};
    return reader->memory.has_failed ? BK_NO_MEMORY(error, path) : BK_OK;
}

static bk_status read_rigid_objects(bk_step_reader *reader, bk_error *error) {
    reader->traits = reader->files->traits;
    double *numbers = NULL;
    bk_status status = read_values(reader, reader->files->rigid, "number", &numbers, error);
    if (status == BK_OK && numbers) status = add_rigid_objects(reader, numbers, error);
    free(numbers);
    return status;
}

static const bk_mesh *latest_frame(const step_object *part) {
    return part->latest ? part->latest : part->first;
}

static bool append_positions(bk_mesh *to, const bk_mesh *from) {
    const bk_view view = bk_mesh_positions(from);
    if (view.scalar == to->scalar)
        return bk_array_append(&to->positions, view.data, view.count, view.stride);
    for (size_t i = 0; i < view.count; i++) {
        double point[3];
        bk_view_point(view, i, point);
        if (!bk_mesh_add_vertex(to, point)) return false;
    }
    return true;
}

static bk_mesh *empty_mesh(bk_scalar scalar) {
    bk_mesh *mesh = calloc(1, sizeof *mesh);
    if (mesh) mesh->scalar = scalar;
    return mesh;
}

// The end becomes the start, and the objects' latest frames the end, both in the wider scalar.
static bool shift_positions(bk_step_reader *reader) {
    bk_scalar scalar = reader->end ? reader->end->scalar : BK_FLOAT;
    for (size_t i = 0; i < reader->object_count; i++)
        if (latest_frame(&reader->objects[i])->scalar == BK_DOUBLE) scalar = BK_DOUBLE;

    bk_mesh_destroy(reader->start);
    reader->start = empty_mesh(scalar);
    bool done = reader->start && append_positions(reader->start, reader->end);
    bk_mesh_destroy(reader->end);
    reader->end = empty_mesh(scalar);
    for (size_t i = 0; i < reader->object_count; i++)
        done =
            done && reader->end && append_positions(reader->end, latest_frame(&reader->objects[i]));
    return done;
}

static void drop_copy(bk_mesh **copy, const bk_mesh *frame) {
    if (!frame || frame->scalar != (*copy)->scalar) return;
    bk_mesh_destroy(*copy);
    *copy = NULL;
}

bk_status bk_step_reader_advance(bk_step_reader *reader, bk_error *error) {
    step_object *main_mesh = reader->objects;
    if (!reader->end) {
        reader->end = main_mesh->latest;
        main_mesh->latest = NULL;
    }
    const bool starts_at_first = reader->frame++ == 0;
    for (size_t i = 0; i < reader->object_count; i++) {
        step_object *part = &reader->objects[i];
        if (part->files.count == 1) continue;
        bk_mesh_destroy(part->latest);
        const char *path = part->files.paths[reader->frame];
        BK_TRY(bk_frames_load(part->files, reader->frame, part->first, reader->files->log,
                              &part->latest, error));
        BK_TRY(check_range(part->latest, path, error));
    }
    if (!shift_positions(reader)) return BK_NO_MEMORY(error, NULL);
    if (reader->object_count > 1) return BK_OK;
    drop_copy(&reader->end, main_mesh->latest);
    if (starts_at_first) drop_copy(&reader->start, main_mesh->first);
    return BK_OK;
}

bk_status bk_step_reader_seek(bk_step_reader *reader, size_t step, bk_error *error) {
    // The reader's frame is its step's end.
    if (reader->frame < step || reader->frame > step + 1) reader->frame = step - 1;
    while (reader->frame <= step) BK_TRY(bk_step_reader_advance(reader, error));
    return BK_OK;
}

static bk_status read_first_step(bk_step_reader *reader, bk_error *error) {
    const bool is_lone = reader->files->obstacle_count == 0;
    reader->topology = is_lone ? NULL : empty_mesh(BK_FLOAT);
    reader->objects = calloc(reader->files->obstacle_count + 1, sizeof *reader->objects);
    if ((!is_lone && !reader->topology) || !reader->objects) return BK_NO_MEMORY(error, NULL);
    reader->object_count = reader->files->obstacle_count + 1;
    BK_TRY(read_first_frames(reader, error));
    BK_TRY(assign_roles(reader, error));
    BK_TRY(read_lists(reader, error));
    BK_TRY(read_rigid_objects(reader, error));
    if (!shift_positions(reader)) return BK_NO_MEMORY(error, NULL);
    return bk_step_reader_advance(reader, error);
}

bk_status bk_step_reader_open(const bk_step_files *files, bk_step_reader **reader,
                              bk_error *error) {
    *reader = calloc(1, sizeof **reader);
    if (!*reader) return BK_NO_MEMORY(error, NULL);
    (*reader)->files = files;
    const bk_status status = read_first_step(*reader, error);
    if (status != BK_OK) {
        bk_step_reader_close(*reader);
        *reader = NULL;
    }
    return status;
}

bk_step_input bk_step_reader_input(const bk_step_reader *reader) {
    const step_object *main_mesh = reader->objects;
    const bk_mesh *topology = reader->topology ? reader->topology : main_mesh->first;
    bk_step_input step = {.start =
                              bk_mesh_positions(reader->start ? reader->start : main_mesh->first),
                          .end = bk_mesh_positions(reader->end ? reader->end : main_mesh->latest),
                          .triangles = bk_mesh_triangles(topology),
                          .options = BK_SCENE_OPTIONS_INIT,
                          .response = BK_RESOLVE_OPTIONS_INIT};
    step.options.edges = bk_mesh_edges(topology, &step.options.edge_count);
    step.options.prescribed = reader->prescribed.data;
    step.options.prescribed_count = reader->prescribed.count;
    step.options.masses = reader->masses;
    step.options.thickness = reader->thickness;
    step.options.objects = reader->vertex_objects.data;
    step.options.object_count =
        reader->object_count + reader->files->roles.obstacle_count + reader->rigid_count;
    step.options.rigid = reader->rigid;
    step.options.rigid_count = reader->rigid_count;
    step.options.friction = reader->traits.friction;
    step.options.groups = reader->traits.groups;
    step.options.masks = reader->traits.masks;
    step.options.self_collision = reader->traits.self_collision;
    step.options.guides = reader->guides.data;
    step.options.guide_count = reader->guides.count;
    step.response.attachments = reader->attachments.data;
    step.response.attachment_count = reader->attachments.count;
    return step;
}

const bk_mesh *bk_step_reader_mesh(const bk_step_reader *reader) {
    return reader->objects[0].first;
}

const bk_mesh *bk_step_reader_end_mesh(const bk_step_reader *reader) {
    return latest_frame(&reader->objects[0]);
}

void bk_step_reader_close(bk_step_reader *reader) {
    if (!reader) return;
    for (size_t i = 0; i < reader->object_count; i++) {
        bk_mesh_destroy(reader->objects[i].first);
        bk_mesh_destroy(reader->objects[i].latest);
    }
    free(reader->objects);
    bk_mesh_destroy(reader->topology);
    bk_mesh_destroy(reader->start);
    bk_mesh_destroy(reader->end);
    free(reader->vertex_objects.data);
    free(reader->prescribed.data);
    free(reader->guides.data);
    free(reader->attachments.data);
    free(reader->masses);
    free(reader->thickness);
    bk_arena_free(&reader->memory);
    free(reader);
}

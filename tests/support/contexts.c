#include "contexts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct handle {
    struct handle *next;
    bk_context *context;
    bk_scene *scene;
} handle;

typedef struct log_line {
    struct log_line *next;
    bk_log_level level;
    const char *text;
} log_line;

// Newest first, so that a scene is destroyed before its context.
static handle *handles;
static log_line *log_lines;

static void keep(bk_context *context, bk_scene *scene) {
    handles = test_copy(&(handle){handles, context, scene}, 1, sizeof *handles);
}

static void note(void *user, bk_log_level level, const char *message) {
    (void)user;
    const log_line line = {log_lines, level, test_copy(message, strlen(message) + 1, 1)};
    log_lines = test_copy(&line, 1, sizeof line);
}

size_t count_logged(bk_log_level level, const char *part) {
    size_t count = 0;
    for (const log_line *line = log_lines; line; line = line->next)
        count += line->level == level && strstr(line->text, part);
    return count;
}

void require_opencl(void) {
    bk_device_list *devices = NULL;
    cr_assert_eq(bk_device_list_create(&devices, NULL), BK_OK);
    const bool is_present = bk_device_list_get(devices, 0) != NULL;
    bk_device_list_destroy(devices);
    cr_assert(is_present, "there is no OpenCL device; ./dev test installs PoCL");
}

void use_drivers_of_scratch(void) {
    char folder[4096];
    cr_assert(getcwd(folder, sizeof folder));
    cr_assert(setenv("OCL_ICD_VENDORS", folder, 1) == 0 && unsetenv("OCL_ICD_FILENAMES") == 0);
}

bk_status try_context(bk_context_options options, bk_context **context, bk_error *error) {
    options.size = sizeof options;
    options.log = note;
    // To fill the library's cache, PoCL compiles a second form of every kernel, launched or not.
    if (options.work_group_size) options.flags |= BK_CONTEXT_NO_CACHE;
    const int lock = open(BK_BUILD_LOCK, O_WRONLY | O_CREAT, 0666);
    cr_assert_geq(lock, 0, "cannot open " BK_BUILD_LOCK);
    if (options.backend != BK_BACKEND_CPU) cr_assert_eq(lockf(lock, F_LOCK, 0), 0);
    const bk_status status = bk_context_create(&options, context, error);
    close(lock);
    keep(*context, NULL);
    return status;
}

bk_context *open_context(bk_context_options options) {
    if (options.backend == BK_BACKEND_OPENCL) require_opencl();
    bk_context *context = NULL;
    bk_error error = {0};
    const bk_status status = try_context(options, &context, &error);
    cr_assert_eq(status, BK_OK, "%s", error.message);
    if (options.backend != BK_BACKEND_AUTO) cr_assert_eq(backend_of(context), options.backend);
    return context;
}

bk_context *open_backend(bk_backend backend) {
    // Tests run side by side on small meshes, so a thread for every core would only get in the way.
    return open_context((bk_context_options){.backend = backend, .threads = 2});
}

bk_backend backend_of(const bk_context *context) {
    return bk_context_device(context)->backend;
}

bk_status try_scene(bk_context *context, const test_mesh *mesh, bk_scene **scene, bk_error *error) {
    const bk_scene_options options = mesh_options(mesh);
    const bk_status status =
        bk_scene_create(context, mesh_view(mesh, mesh->start),
                        bk_indices(mesh->triangles, mesh->triangle_count), &options, scene, error);
    keep(NULL, *scene);
    return status;
}

bk_scene *open_scene(bk_context *context, const test_mesh *mesh) {
    bk_scene *scene = NULL;
    bk_error error = {0};
    const bk_status status = try_scene(context, mesh, &scene, &error);
    cr_assert_eq(status, BK_OK, "%s", error.message);
    return scene;
}

void close_scene(bk_scene *scene) {
    for (handle *kept = handles; kept; kept = kept->next)
        if (kept->scene == scene) kept->scene = NULL;
    bk_scene_destroy(scene);
}

void release_all(void) {
    for (; handles; handles = handles->next) {
        bk_scene_destroy(handles->scene);
        bk_context_destroy(handles->context);
    }
    log_lines = NULL;
    test_free_all();
}

void release_all_and_scratch(void) {
    release_all();
    scratch_leave();
}

// The context's callbacks for the Python package. They are in C so that a step seldom needs the
// GIL, and because ctypes swallows a KeyboardInterrupt that is raised in a callback.
#include "hooks.h"

#include "host/io/mesh.h"
#include "host/repair/rounding/rounding.h"
#include "host/sim/simulation.h"
#include "host/system/system.h"

#include <string.h>

/// Each poll may wait 5 ms for a busy Python thread to give up the GIL.
#define SECONDS_BETWEEN_POLLS 0.05

void bk_python_log(void *user, bk_log_level level, const char *message) {
    bk_python_hooks *hooks = user;
    const size_t used = strlen(hooks->warnings), length = strlen(message);
    if (level != BK_LOG_WARNING || strstr(hooks->warnings, message) ||
        used + length + sizeof "\n" > sizeof hooks->warnings)
        return;
    memcpy(hooks->warnings + used, message, length + 1);
    memcpy(hooks->warnings + used + length, "\n", sizeof "\n");
}

int bk_python_progress(void *user, bk_stage stage, uint32_t round) {
    (void)stage;
    (void)round;
    bk_python_hooks *hooks = user;
    const double now = bk_now();
    if (!hooks->poll || now < hooks->next_poll) return 0;
    hooks->next_poll = now + SECONDS_BETWEEN_POLLS;
    return hooks->poll();
}

bk_status bk_python_mesh_read(const char *path, bk_python_hooks *hooks, bk_mesh **mesh,
                              bk_error *error) {
    return bk_mesh_load(path, NULL, (bk_file_log){bk_python_log, hooks}, mesh, error);
}

const void *bk_python_sim_files(const bk_sim *sim, size_t *size) {
    *size = sim->scene.files.count;
    return sim->scene.files.data;
}

bk_status bk_python_round(bk_scene *scene, bk_view exact, bk_triangles triangles, float *stored,
                          size_t *spoilt, bk_error *error) {
    const bk_rounding how = {.scene = scene, .triangles = triangles, .count = exact.count};
    bk_tangles *left = NULL;
    const bk_status status = bk_round_apart(&how, exact, stored, &left, spoilt, error);
    bk_tangles_destroy(left);
    return status;
}

void bk_python_expand_blocks(const bk_block_matrix *matrix, size_t count, int32_t *starts,
                             int32_t *columns, double *values) {
    int32_t next = *starts++ = 0;
    for (size_t v = 0; v < count; v++) {
        size_t end = matrix->starts[v + 1];
        while (end > matrix->starts[v] && matrix->columns[end - 1] >= count) end--;
        for (size_t row = 0; row < 3; row++) {
            for (size_t k = matrix->starts[v]; k < end; k++, next += 3) {
                const int32_t first = 3 * (int32_t)matrix->columns[k];
                for (int32_t axis = 0; axis < 3; axis++) columns[next + axis] = first + axis;
                memcpy(values + next, matrix->blocks + 9 * k + 3 * row, sizeof(double[3]));
            }
            *starts++ = next;
        }
    }
}

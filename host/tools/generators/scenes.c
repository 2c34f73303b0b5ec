#include "scenes.h"

#include "host/base/error.h"
#include "shapes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    bool (*generate)(size_t cells, bk_generated_step *step);
} scenes[] = {
    {"layers", bk_generate_layers},
    {"twist", bk_generate_twist},
    {"pile", bk_generate_pile},
    {"stack", bk_generate_stack},
};

const char *bk_step_name(size_t index) {
    return index < sizeof scenes / sizeof scenes[0] ? scenes[index].name : NULL;
}

static bk_status fail_unknown_name(bk_error *error, const char *name) {
    char known[128] = "";
    for (size_t i = 0; bk_step_name(i); i++) {
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", bk_step_name(i));
    }
    // The message is one line, and a long name must not crowd the list out of it.
    const size_t line = strcspn(name, "\r\n");
    return BK_BAD_INPUT(error, NULL, "no scene is named '%.*s'; the scenes are %s",
                        line < 100 ? (int)line : 100, name, known);
}

static void scale_to_unit_size(bk_generated_step *step) {
    const size_t count = 3 * step->vertex_count;
    double reach = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(step->start[i]) > reach) reach = fabs(step->start[i]);
    const double scale = 0.5 / reach;
    step->thickness *= scale;
    for (size_t i = 0; i < count; i++) {
        step->start[i] *= scale;
        step->end[i] *= scale;
    }
}

bk_status bk_step_generate(const char *name, size_t triangles, bk_generated_step *step,
                           bk_error *error) {
    if (!step) return BK_BAD_INPUT(error, NULL, "step is NULL");
    *step = (bk_generated_step){0};
    if (!name) return BK_BAD_INPUT(error, NULL, "name is NULL");

    size_t scene = 0;
    while (bk_step_name(scene) && strcmp(bk_step_name(scene), name) != 0) scene++;
    if (!bk_step_name(scene)) return fail_unknown_name(error, name);
    if (triangles < BK_STEP_MIN_TRIANGLES || triangles > BK_STEP_MAX_TRIANGLES)
        return BK_BAD_INPUT(error, NULL, "a scene has %d to %d triangles, not %zu",
                            BK_STEP_MIN_TRIANGLES, BK_STEP_MAX_TRIANGLES, triangles);

    if (!scenes[scene].generate(triangles / 2, step)) {
        bk_step_free(step);
        return BK_FAIL(error, BK_ERROR_MEMORY, NULL, "out of memory for a scene of %zu triangles",
                       triangles);
    }
    scale_to_unit_size(step);
    return BK_OK;
}

void bk_step_free(bk_generated_step *step) {
    if (!step) return;
    free(step->start);
    free(step->end);
    free(step->triangles);
    *step = (bk_generated_step){0};
}

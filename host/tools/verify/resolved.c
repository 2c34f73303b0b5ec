#include "resolved.h"

#include "host/base/error.h"

#include <stdlib.h>

bool bk_resolved_provide(bk_output *output, size_t count, bk_scalar scalar) {
    if (output->data && output->scalar == scalar) return true;
    free(output->data);
    *output = (bk_output){calloc(count ? count : 1, bk_point_size(scalar)), count, 0, scalar};
    return output->data;
}

bk_status bk_step_resolve(bk_scene *scene, const bk_step_input *step, bk_resolved *resolved,
                          bk_error *error) {
    const size_t count = step->end.count;
    if (!bk_resolved_provide(&resolved->positions, count, step->end.scalar) ||
        (step->wants_velocities && !bk_resolved_provide(&resolved->velocities, count, BK_DOUBLE)))
        return BK_NO_MEMORY(error, NULL);
    bk_resolve_options options = step->response;
    if (step->wants_velocities) options.velocities = &resolved->velocities;
    return bk_resolve(scene, step->start, step->end, &options, resolved->positions, error);
}

void bk_resolved_free(bk_resolved *resolved) {
    free(resolved->positions.data);
    free(resolved->velocities.data);
}

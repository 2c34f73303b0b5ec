// Checking the arguments of bk_resolve.
#include "response.h"

enum {
    DEFAULT_ROUNDS = 128,
    KNOWN_FLAGS = BK_RESOLVE_RELEASE | BK_RESOLVE_WARM_START | BK_RESOLVE_CONTACTS |
                  BK_RESOLVE_STRAIGHT | BK_RESOLVE_PATH | BK_RESOLVE_FORCES,
};

/// Lets weights that were computed in floats pass.
#define WEIGHT_SUM_TOLERANCE 1e-5

static void check_attachment(const bk_attachment *attachment, size_t index, uint32_t vertex_count,
                             bk_error *error) {
    const uint32_t *anchors = attachment->anchors;
    const double *w = attachment->weights;
    const uint32_t largest =
        BK_MAX(BK_MAX(attachment->vertex, anchors[0]), BK_MAX(anchors[1], anchors[2]));
    if (largest >= vertex_count)
        bk_fail(error, BK_ERROR_INPUT, "attachment %zu names vertex %u, but there are %u vertices",
                index, largest, vertex_count);
    if (!(w[0] >= 0 && w[1] >= 0 && w[2] >= 0 &&
          fabs(w[0] + w[1] + w[2] - 1) <= WEIGHT_SUM_TOLERANCE))
        bk_fail(error, BK_ERROR_INPUT,
                "attachment %zu has the weights %g, %g and %g; none may be negative, and their sum "
                "must be 1",
                index, w[0], w[1], w[2]);
    if (!(attachment->length >= 0 && attachment->length <= BK_LARGEST_COORDINATE))
        bk_fail(error, BK_ERROR_INPUT,
                "the length of attachment %zu is %g; it must be from 0 to %g", index,
                attachment->length, BK_LARGEST_COORDINATE);
}

static void check_settings(const bk_resolve_options *own, uint32_t vertex_count, bk_error *error) {
    bk_check_range(own->thickness, "thickness", BK_LARGEST_COORDINATE, error);
    bk_check_range(own->friction, "friction", BK_LARGEST_FRICTION, error);
    bk_check_range(own->duration, "duration", BK_LARGEST_COORDINATE, error);
    if (own->duration > 0 && own->duration < 1 / BK_LARGEST_COORDINATE)
        bk_fail(error, BK_ERROR_INPUT, "the duration is %g; velocities overflow below %g",
                own->duration, 1 / BK_LARGEST_COORDINATE);
    bk_check_range(own->restitution, "restitution", 1, error);
    bk_check_range(own->strain_limit, "strain limit", BK_LARGEST_COORDINATE, error);
    if ((unsigned)own->solver > BK_SOLVER_CONJUGATE_GRADIENTS)
        bk_fail(error, BK_ERROR_INPUT, "options.solver is %d, which names none", (int)own->solver);
    bk_check_flags(own->flags, KNOWN_FLAGS, error);
    if (own->attachment_count && !own->attachments)
        bk_fail(error, BK_ERROR_INPUT, "the attachment count is %zu, but the attachments are NULL",
                own->attachment_count);
    else if (bk_check_count(own->attachment_count, "attachment", BK_LARGEST_COUNT, error))
        for (size_t k = 0; k < own->attachment_count && error->status == BK_OK; k++)
            check_attachment(&own->attachments[k], k, vertex_count, error);
}

bool bk_check_resolution(bk_resolution *job, const bk_resolve_options *options) {
    const uint32_t count = job->responder->topology->vertex_count;
    bk_error *error = &job->responder->engine->error;
    bk_resolve_options *own = &job->options;
    bk_read_options(options, own, sizeof *own, error);
    check_settings(own, count, error);
    bk_check_view(&job->start, "start", count, error);
    bk_check_view(&job->end, "end", count, error);
    // The last resort is to stay at the start, and prescribed vertices must reach the end.
    bk_check_positions_out(&job->positions, "resolved",
                           job->end.scalar == BK_DOUBLE ? job->end : job->start, "start and end",
                           error);
    if (own->velocities && job->is_on_device)
        bk_fail(error, BK_ERROR_INPUT, "options.velocities must be NULL in a step on buffers");
    else if (own->velocities) {
        job->velocities = *own->velocities;
        bk_check_output(&job->velocities, "velocities", count, error);
    }
    if (own->rounds == 0) own->rounds = DEFAULT_ROUNDS;
    if (own->duration == 0) own->duration = 1;
    return error->status == BK_OK;
}

/// Buckram on the caller's own OpenCL queue, with positions that stay in the caller's buffers.
///
/// A scene's rest shape and topology come from the host, once. In a step the host reads back only
/// counters, bounds and the result: the pairs, or eight bytes a vertex for the zones and lists.
///
/// Define CL_TARGET_OPENCL_VERSION before including this; 120 is enough.
#ifndef BUCKRAM_OPENCL_H
#define BUCKRAM_OPENCL_H

#include "buckram.h"

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// A context on the device and in the cl_context of `queue`, which must be in order. It retains
/// both until it is destroyed. `options.backend` may not be the CPU, `options.device` must be 0,
/// and a device that fails its self-test is an error. On failure `*context` is NULL.
BK_API bk_status bk_cl_context_create(cl_command_queue queue, const bk_context_options *options,
                                      bk_context **context, bk_error *error);

/// A bk_view in a buffer of the queue's cl_context: `count` points from byte `offset` on, `stride`
/// bytes apart (0: packed). Both are multiples of 4. Bytes between the points are left alone.
typedef struct bk_cl_view {
    cl_mem buffer;
    size_t offset, count, stride;
    bk_scalar scalar;
} bk_cl_view;

/// bk_detect on buffers, for a scene of a context from bk_cl_context_create. It follows the work
/// already in the queue, and has finished when it returns. No position passes through the host,
/// unless the device lacks doubles; then the buffers are mapped.
///
/// On such a context, here and in bk_detect, all columns are brought to the host unless `options`
/// names some or has BK_DETECT_ON_DEVICE. The accessor of a column that was not brought waits for
/// the queue. After this call it returns NULL if the device has failed since.
BK_API bk_status bk_cl_detect(bk_scene *scene, bk_cl_view start, bk_cl_view end,
                              const bk_detect_options *options, bk_error *error);

/// After bk_cl_detect: the buffer whose first BK_COUNT_PAIRS rows are one column, laid out as its
/// accessor gives it. `*buffer` is NULL if there are no rows. The scene owns the buffer until its
/// next step, and the caller may only read it.
BK_API bk_status bk_cl_result_buffer(const bk_result *result, bk_column column, cl_mem *buffer,
                                     bk_error *error);

/// bk_resolve in the same way, with the same bytes. `resolved` may be either input. `velocities`,
/// if not NULL, takes the place of `options.velocities`, which must be NULL. If the device fails,
/// the outputs may be written in part.
BK_API bk_status bk_cl_resolve(bk_scene *scene, bk_cl_view start, bk_cl_view end,
                               const bk_resolve_options *options, bk_cl_view resolved,
                               const bk_cl_view *velocities, bk_error *error);

#ifdef __cplusplus
}
#endif

#endif

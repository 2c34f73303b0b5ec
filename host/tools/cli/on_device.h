/// For --on-device: the program in the role of a solver that has its own OpenCL queue and buffers.
#ifndef BK_CLI_ON_DEVICE_H
#define BK_CLI_ON_DEVICE_H

#include "host/tools/verify/resolved.h"

typedef struct device_queue device_queue;

/// Makes a queue on the device that the options choose, and a context on that queue. Close the
/// queue even if this fails, after the context.
bk_status device_queue_open(bk_context_options options, device_queue **queue, bk_context **context,
                            bk_error *error);

/// Accepts NULL.
void device_queue_close(device_queue *queue);

/// Puts the step's positions into buffers, for the calls below.
bk_status device_queue_load(device_queue *queue, const bk_step_input *step, bk_error *error);

bk_status device_queue_detect(const device_queue *queue, bk_scene *scene, bk_detect_options options,
                              bk_error *error);

bk_status device_queue_resolve(const device_queue *queue, bk_scene *scene,
                               const bk_resolve_options *options, bk_error *error);

/// Reads the positions that the last resolution left in its buffer.
bk_status device_queue_read(const device_queue *queue, bk_resolved *resolved, bk_error *error);

#endif

/// What the commands that run on a backend have in common.
#ifndef BK_CLI_JOB_H
#define BK_CLI_JOB_H

#include "outputs.h"
#include "report.h"

typedef struct device_queue device_queue;

/// A command's files, context and scene. Each command's NAME_job adds its own state to this.
typedef struct job {
    invocation *call;
    bk_step_files files;
    bk_step_reader *reader;
    bk_step_input step;
    device_queue *queue; ///< Under --on-device, else NULL.
    bk_context *context;
    bk_scene *scene;
    summary ran;
} job;

/// Reads the first step and makes its scene. Close the job even if this fails.
bk_status job_open(invocation *call, job *work);

/// Reads the next step.
bk_status job_advance(job *work);

/// Goes back to the first step, with a new scene on the same context.
bk_status job_restart(job *work);

void job_close(job *work);

/// Detects the step's collisions under the command line's options.
bk_status job_detect(job *work);

/// After job_detect: brings all of the result to the host, which the step itself need not do.
bk_status job_outcome(const job *work, bk_outcome *outcome);

/// After a detection of all pairs: each vertex's first time of impact, or 1. The caller frees the
/// array even if this fails.
bk_status job_safe_times(const job *work, double **times);

/// The step's mesh and positions, for a file that shows them.
bk_step_view job_view(const job *work, const double *times);

/// Fills `seconds` with the stage times of the scene's last step.
void job_step_seconds(const job *work, double seconds[BK_STAGE_COUNT]);

/// The keys that count the input's collisions, and the digest.
json_t *job_result_json(const job *work, const bk_outcome *outcome);

void job_report_collisions(const job *work);

/// One run of the work that --repeat measures. It fills the stage times that it knows.
typedef bk_status timed_run(void *subject, double seconds[BK_STAGE_COUNT]);

/// Ends the setup, runs as often as --repeat says, and leaves the median of each stage. BK_PINCHED
/// does not stop it.
bk_status run_repeatedly(invocation *call, timed_run *run, void *subject,
                         double seconds[BK_STAGE_COUNT]);

// on_device.c: for --on-device, the program plays a solver that has its own OpenCL queue and
// buffers.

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

// statistics.c: summaries of the stage times of many runs.

/// Starts zeroed.
typedef struct timings {
    bk_array stages[BK_STAGE_COUNT]; ///< A double for each run.
} timings;

/// False if memory runs out.
bool timings_add(timings *runs, const double seconds[BK_STAGE_COUNT]);

/// Gives every stage but the setup its own quantile, interpolated between ranks: 0.5 is the median.
/// It sorts the runs.
void timings_quantile(timings *runs, double share, double seconds[BK_STAGE_COUNT]);

/// The same over every `stride`-th run from `first` on, which leaves the runs in their order. False
/// if memory runs out.
bool timings_strided_quantile(const timings *runs, size_t first, size_t stride, double share,
                              double seconds[BK_STAGE_COUNT]);

void timings_free(timings *runs);

#endif

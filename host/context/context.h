// A context: the CPU path, perhaps an OpenCL device, and the engine that steps run on.
#ifndef BK_CONTEXT_CONTEXT_H
#define BK_CONTEXT_CONTEXT_H

#include "host/backend/opencl/opencl.h"
#include "host/base/arguments.h"
#include "host/system/threads.h"

enum { BK_STAGE_COUNT = BK_STAGE_RESPONSE + 1, BK_MOST_MARKS = 32 };

/// A change of stage that a device had not reached when the host did.
typedef struct {
    void *event;
    bk_stage before, after;
} bk_stage_mark;

/// The clocks of a call's stages.
typedef struct {
    double seconds[BK_STAGE_COUNT];
    bk_stage stage;     ///< The one whose clock is running,
    double since;       ///< and since when.
    bool is_setting_up; ///< Charges every stage to the set-up.
    uint32_t round;     ///< What the progress callback is told.
    uint32_t mark_count;
    bk_stage_mark marks[BK_MOST_MARKS];
} bk_clocks;

/// Begins an attempt at a call. Only the set-up keeps its seconds.
void bk_start_clocks(bk_clocks *clocks);

/// Charges the time so far to the running stage, starts another, and reports progress.
void bk_switch_stage(bk_context *context, bk_stage stage);

/// Waits for the backend, and brings the seconds up to date.
void bk_settle_clocks(bk_context *context);

/// Warnings that wait to be given, each ended by a zero.
typedef struct {
    char text[1024];
    size_t size;
} bk_notes;

struct bk_context {
    bk_context *owner; ///< Not NULL for the context of one world; see worlds.h.
    bk_notes *notes;   ///< While it runs one of many worlds, these take the place of the log.
    bk_context_options options;
    bk_cpu cpu;
    bk_device_list *devices;
    bk_opencl opencl;
    bk_engine engine;
    bk_clocks clocks;
    bk_kernel_times times;
    bk_device_info info; ///< Of `engine.on`.
    size_t least_job;    ///< Primitives or pairs below which the CPU path is faster than a GPU.
    bk_mutex late_columns;
    bk_error defect; ///< From the self-test.
    char reason[sizeof(bk_error) + 2 * (size_t)BK_NAME_SIZE];
    bk_modes callers_modes;
    bool has_callers_queue;
};

/// bk_context_create, on the caller's queue unless that is NULL.
bk_status bk_open_context(cl_command_queue queue, const bk_context_options *options,
                          bk_context **context, bk_error *error);

/// Begins a public call: rounding to nearest, with denormals and without traps, whatever the caller
/// uses, and no failure so far.
bk_engine *bk_enter(bk_context *context);

/// Ends it, and gives the caller's modes back.
bk_status bk_leave(bk_context *context, bk_error *error);

/// Makes the present call run on the device or on the CPU path, where the context has the choice.
void bk_use_device(bk_context *context, bool uses_device);

/// The same, for a new scene or a batch of so many primitives or pairs.
void bk_place_job(bk_context *context, size_t size);

/// Ends an attempt at a call's work. Returns true if the device failed and the CPU path has taken
/// over, so that the work is to be done again.
bool bk_fall_back(bk_context *context);

/// Refuses what the machine cannot hold, since a system that overcommits would kill the process.
void bk_check_machine(bk_context *context, uint64_t count, size_t size, const char *what);

void bk_log(const bk_context *context, bk_log_level level, const char *format, ...) BK_PRINTF(3, 4);

/// Takes an OpenCL device and returns why, or says in `error` why there is none.
const char *bk_choose_device(bk_context *context, cl_command_queue queue, bk_error *error);

/// Compares the device's arithmetic, sort and scan with the CPU path's. A wrong answer goes to
/// `defect`, and a failed call to the engine.
void bk_self_test(bk_engine *device, bk_cpu *cpu, bk_error *defect);

#endif

/// The one table of options, from which both the parser and the help are made.
#ifndef BUCKRAM_CLI_OPTIONS_H
#define BUCKRAM_CLI_OPTIONS_H

enum {
    FOR_DEVICES = 1,
    FOR_DETECT = 2,
    FOR_RESOLVE = 4,
    FOR_VERIFY = 8,
    FOR_GENERATE = 16,
    FOR_CCD = 32,
    FOR_BENCH = 64,
    FOR_SIMULATE = 128,
    FOR_VIEW = 256,
    FOR_CONVERT = 512,
};

enum {
    FOR_PROXIMITY = 1 << 16,
    FOR_DISTANCE = 1 << 17,
    FOR_CLOSEST = 1 << 18,
    FOR_RAYS = 1 << 19,
    FOR_FIELD = 1 << 20,
    FOR_BATCHES = FOR_CLOSEST | FOR_RAYS | FOR_FIELD,
};

typedef enum option_id {
    OPTION_OUTPUT,
    OPTION_SCREENSHOT,
    OPTION_FRAME,
    OPTION_SHOW,
    OPTION_SIZE,
    OPTION_ORBIT,
    OPTION_UP,
    OPTION_TOGETHER,
    OPTION_TRIANGLES,
    OPTION_FRAMES,
    OPTION_RESOLUTION,
    OPTION_RESPONSE,
    OPTION_RESUME,
    OPTION_OVERWRITE,
    OPTION_EXPORT,
    OPTION_FRAME_RATE,
    OPTION_DISTANCE,
    OPTION_SKIP_SURFACE,
    OPTION_MIN_DISTANCE,
    OPTION_MAX_DISTANCE,
    OPTION_SIGNED,
    OPTION_TOLERANCE,
    OPTION_BAND,
    OPTION_UNSIGNED,
    OPTION_OBJECT,
    OPTION_EARLIEST,
    OPTION_REMESH,
    OPTION_RESOLVE,
    OPTION_THICKNESS,
    OPTION_VERTEX_THICKNESS,
    OPTION_OBSTACLE,
    OPTION_PIN,
    OPTION_WELD,
    OPTION_NO_SELF_COLLISION,
    OPTION_GROUPS,
    OPTION_MASKS,
    OPTION_FRICTION,
    OPTION_OBSTACLE_FRICTION,
    OPTION_MASS,
    OPTION_GUIDES,
    OPTION_ATTACH,
    OPTION_STRETCH_LIMIT,
    OPTION_RELEASE,
    OPTION_SOLVER,
    OPTION_ROUNDS,
    OPTION_WARM_START,
    OPTION_DURATION,
    OPTION_RESTITUTION,
    OPTION_PAIRS,
    OPTION_SAFE_TIMES,
    OPTION_VELOCITIES,
    OPTION_CONTACTS,
    OPTION_ZONES,
    OPTION_DUMP,
    OPTION_PRINT_DIGESTS,
    OPTION_BACKEND,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_MAX_MEMORY,
    OPTION_REPEAT,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_ISA, ///< From here on, they serve diagnosis.
    OPTION_WORK_GROUP,
    OPTION_KERNEL_FLAGS,
    OPTION_NO_FP64,
    OPTION_COUNT
} option_id;

/// Runs of the options: those that describe a step, those of them that only a response heeds, and
/// those that name a table to write.
enum {
    FIRST_STEP_OPTION = OPTION_THICKNESS,
    LAST_STEP_OPTION = OPTION_RESTITUTION,
    FIRST_RESPONSE_OPTION = OPTION_FRICTION,
    LAST_RESPONSE_OPTION = OPTION_RESTITUTION,
    FIRST_TABLE_OPTION = OPTION_PAIRS,
    LAST_TABLE_OPTION = OPTION_ZONES,
};

typedef struct option_entry {
    const char *name;
    const char *value; ///< What the help calls its value; NULL for a switch.
    unsigned commands; ///< FOR_ bits.
    const char *help;
} option_entry;

extern const option_entry option_table[OPTION_COUNT];

#endif

/// The one table of options, from which both the parser and the help are made.
#ifndef BK_CLI_OPTIONS_H
#define BK_CLI_OPTIONS_H

#include <stdbool.h>

/// A bit for each command.
enum {
    FOR_DEVICES = 1 << 0,
    FOR_DETECT = 1 << 1,
    FOR_RESOLVE = 1 << 2,
    FOR_VERIFY = 1 << 3,
    FOR_GENERATE = 1 << 4,
    FOR_CCD = 1 << 5,
    FOR_BENCH = 1 << 6,
    FOR_SIMULATE = 1 << 7,
    FOR_VIEW = 1 << 8,
    FOR_CONVERT = 1 << 9,
    FOR_INTERSECTIONS = 1 << 10,
    FOR_UNTANGLE = 1 << 11,
    FOR_PROXIMITY = 1 << 12,
    FOR_DISTANCE = 1 << 13,
    FOR_CLOSEST = 1 << 14,
    FOR_RAYS = 1 << 15,
    FOR_FIELD = 1 << 16,
    FOR_SWEEP = 1 << 17,
    FOR_CONVEX = 1 << 18,
    FOR_DENT = 1 << 19,
    FOR_FRAMES = FOR_DETECT | FOR_RESOLVE | FOR_BENCH | FOR_VIEW | FOR_CONVERT,
    FOR_BATCHES = FOR_CLOSEST | FOR_RAYS | FOR_FIELD,
    FOR_OBJECT_FILES = FOR_SWEEP | FOR_CONVEX | FOR_DENT,
};

typedef enum option_id {
    OPTION_OUTPUT,
    OPTION_SCREENSHOT,
    OPTION_FRAME,
    OPTION_SHOW,
    OPTION_SIZE,
    OPTION_ORBIT,
    OPTION_CAMERA,
    OPTION_BACKGROUND,
    OPTION_SHADING,
    OPTION_COLOURS,
    OPTION_UP,
    OPTION_TOGETHER,
    OPTION_TRIANGLES,
    OPTION_FRAMES,
    OPTION_RESOLUTION,
    OPTION_RESPONSE,
    OPTION_RESUME,
    OPTION_OVERWRITE,
    OPTION_REACH,
    OPTION_EXPORT,
    OPTION_FRAME_RATE,
    OPTION_MESH,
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
    OPTION_SKIP_JOINTS,
    OPTION_SIDE,
    OPTION_THICKNESS,
    OPTION_VERTEX_THICKNESS,
    OPTION_OBSTACLE,
    OPTION_OBSTACLE_MESH,
    OPTION_PIN,
    OPTION_WELD,
    OPTION_NO_SELF_COLLISION,
    OPTION_GROUPS,
    OPTION_MASKS,
    OPTION_FRICTION,
    OPTION_OBSTACLE_FRICTION,
    OPTION_MASS,
    OPTION_RIGID,
    OPTION_GUIDES,
    OPTION_ATTACHMENTS,
    OPTION_STRAIN_LIMIT,
    OPTION_RELEASE,
    OPTION_STRAIGHT,
    OPTION_SOLVER,
    OPTION_ROUNDS,
    OPTION_WARM_START,
    OPTION_DURATION,
    OPTION_RESTITUTION,
    OPTION_PAIRS,
    OPTION_CURVES,
    OPTION_SAFE_TIMES,
    OPTION_VELOCITIES,
    OPTION_CONTACTS,
    OPTION_ZONES,
    OPTION_CSV,
    OPTION_PLOT,
    OPTION_PATH,
    OPTION_DUMP,
    OPTION_BACKEND,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_MAX_MEMORY,
    OPTION_ON_DEVICE,
    OPTION_KERNEL_TIMES,
    OPTION_REPEAT,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_ISA,
    OPTION_WORK_GROUP,
    OPTION_KERNEL_FLAGS,
    OPTION_NO_FP64,
    OPTION_PRINT_DIGESTS,
    OPTION_COUNT
} option_id;

/// Ranges of the options: those that describe a step, those of them that only a response uses,
/// those that name a table to write, and those that serve diagnosis and are not promised.
enum {
    FIRST_STEP_OPTION = OPTION_THICKNESS,
    LAST_STEP_OPTION = OPTION_RESTITUTION,
    FIRST_RESPONSE_OPTION = OPTION_FRICTION,
    LAST_RESPONSE_OPTION = OPTION_RESTITUTION,
    FIRST_TABLE_OPTION = OPTION_PAIRS,
    LAST_TABLE_OPTION = OPTION_CSV,
    FIRST_DIAGNOSIS_OPTION = OPTION_ISA,
};

typedef struct option_entry {
    const char *name;
    const char *value; ///< What the help calls its value; NULL for a switch.
    unsigned commands; ///< FOR_ bits.
    const char *help;
} option_entry;

extern const option_entry option_table[OPTION_COUNT];

// These go by the name of the value, so that a new option gets the checks of claims.h unasked.

/// Whether its value is FILE or IDS.
bool option_reads_file(option_id id);

/// Whether its value is PATH, DIR or OUT with an extension.
bool option_writes_file(option_id id);

#endif

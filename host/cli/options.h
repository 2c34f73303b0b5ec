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
};

typedef enum option_id {
    OPTION_OUTPUT,
    OPTION_TRIANGLES,
    OPTION_THICKNESS,
    OPTION_VERTEX_THICKNESS,
    OPTION_EARLIEST,
    OPTION_NO_SELF_COLLISION,
    OPTION_PAIRS,
    OPTION_SAFE_TIMES,
    OPTION_OBSTACLE,
    OPTION_PIN,
    OPTION_WELD,
    OPTION_MASS,
    OPTION_ROUNDS,
    OPTION_FRICTION,
    OPTION_RELEASE,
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

typedef struct option_entry {
    const char *name;
    const char *value; ///< What the help calls its value; NULL for a switch.
    unsigned commands; ///< FOR_ bits.
    /// The commands whose help leaves it out, as they take it only to say that they lack it.
    unsigned unsupported;
    const char *help;
} option_entry;

extern const option_entry option_table[OPTION_COUNT];

#endif

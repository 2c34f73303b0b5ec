/// A command line, parsed and checked.
#ifndef BK_CLI_ARGUMENTS_H
#define BK_CLI_ARGUMENTS_H

#include "host/io/step.h"
#include "options.h"

#include <buckram/repair.h>

#define BAD_USAGE(error, ...) BK_BAD_INPUT(error, NULL, __VA_ARGS__)

typedef struct command command;

/// Its strings point into argv, or into `memory`.
typedef struct arguments {
    /// Each option's text: NULL if it is absent, and empty for a switch.
    const char *given[OPTION_COUNT];
    const char **operands;
    size_t operand_count;
    const char *mesh;         ///< That of the frames: from --mesh, or from beside a point cache.
    bk_array obstacle_meshes; ///< Each --obstacle-mesh.
    const char *table;        ///< Of points or rays. It is not among the operands.
    bk_array obstacles;       ///< bk_frame_files.
    bk_array folders;         ///< Those that were given in place of their frames.
    bk_mesh_roles roles;      ///< From the record, if `bench` or `view` got the folder of a run.
    bk_arena memory;          ///< Owns the other arrays, and the paths that were found in folders.
    bool is_reordered; ///< Frames were given in a shell's order, and are now in their numbers'.
    bool is_animation; ///< `resolve` was given more than the two ends of a step.
    bk_context_options context;
    bk_resolve_options response; ///< Its thickness holds for detection too.
    bk_object_traits traits;
    bk_untangle_side side;
    double frame_rate;
    double distance, min_distance, max_distance, tolerance, band, reach;
    uint32_t object;              ///< 1 + the one that --object names, or 0.
    const char *export_name;      ///< The file that --export asks for, or NULL.
    const char *object_extension; ///< That of the files which it asks for each object, or NULL.
    uint64_t repeat, triangles, frames, resolution;
} arguments;

/// `argv[0]` is the command's name. Free the arguments even if this fails.
bk_status arguments_parse(const command *chosen, int argc, char **argv, arguments *args,
                          bk_error *error);

/// Fills the typed fields from the options' texts.
bk_status arguments_parse_values(arguments *args, bk_error *error);

/// Refuses the text of an option, which takes `wanted`.
bk_status arguments_bad_value(const arguments *args, option_id id, const char *wanted,
                              bk_error *error);

/// For an option whose help lists its words as "a|b|c": the value for the word that was given.
bk_status arguments_choice(const arguments *args, option_id id, const int *values, size_t count,
                           int *chosen, bk_error *error);

/// Those of --obstacle, and those of a run's folder.
size_t arguments_obstacle_count(const arguments *args);

void arguments_free(arguments *args);

/// Where the warnings about mesh files go.
bk_file_log arguments_log(const arguments *args);

/// The files of the step that the operands name.
bk_step_files arguments_step_files(const arguments *args);

/// The reader's step, under the command line's settings.
bk_step_input arguments_step(const arguments *args, const bk_step_reader *reader);

#endif

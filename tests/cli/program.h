/// Runs the real program in a scratch folder that holds a few tiny meshes:
///
///   t0.obj, t1.obj        a triangle at z = 0, and vertex 3 falling from z = 1 to z = -3
///   floor.obj             that triangle alone
///   drop0.obj, drop1.obj  that vertex alone
#ifndef BUCKRAM_TESTS_CLI_PROGRAM_H
#define BUCKRAM_TESTS_CLI_PROGRAM_H

#include "tests/io/scratch.h"

#include <jansson.h>

#define PROGRAM_SUITE(name) TestSuite(name, .init = program_enter, .fini = program_leave)
#define FLOOR "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
/// A second triangle that stands through FLOOR, and the same one above it.
#define PIERCING "v 0.2 0.2 -1\nv 0.1 0.2 1\nv 0.3 0.2 1\nf 4 5 6\n"
#define LIFTED "v 0.2 0.2 1\nv 0.1 0.2 3\nv 0.3 0.2 3\nf 4 5 6\n"

/// Writes the files of OVER_ROOF: a point that needs several legs to get behind a gable.
#define OVER_ROOF "before.obj behind.obj --obstacle roof.obj "
void write_roof(void);

void program_enter(void);
void program_leave(void);

/// Valid until the test ends.
typedef struct printed {
    const char *out, *err;
} printed;

enum { LONGEST_LINE = 2048, MOST_WORDS = 32 };

/// Cuts `line` at its spaces. `words` is a zeroed array of MOST_WORDS, past its first element.
void split_words(char *line, char **words);

/// Splits `line` at its spaces, without a shell, and asserts the exit code.
printed buckram(int exit_code, const char *line);

/// Parses line `index` of what was printed. Valid until the test ends.
json_t *json_line(const char *text, size_t index);

/// Runs `line` with --json, and parses the one object that it must print.
json_t *buckram_json(int exit_code, const char *line);

/// These assert that the key is there and has the type.
double number_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);

/// Compares with a compact JSON text, such as "[1,2]".
void expect_json(const json_t *object, const char *key, const char *expected);

/// Expects the keys that every command reports.
void expect_common_keys(const json_t *report);

/// Expects a time that is at most 1e-9 early, and never late.
void expect_time(double reported, double exact);

bool exists(const char *path);

size_t count_lines(const char *text);

/// Later runs find no OpenCL platform.
void hide_opencl(void);

#endif

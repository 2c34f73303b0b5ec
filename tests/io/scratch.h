/// A folder of its own for each test, and the files and programs in it.
#ifndef BUCKRAM_TESTS_IO_SCRATCH_H
#define BUCKRAM_TESTS_IO_SCRATCH_H

#include <buckram/io.h>
#include <criterion/criterion.h>
#include <stdbool.h>

#define SCRATCH_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = scratch_leave)
#define LENGTH(array) (sizeof(array) / sizeof *(array))

/// Makes an empty folder the working directory.
void scratch_enter(void);
void scratch_leave(void);

/// The parts of those two that differ between systems.
bool enter_new_folder(char *path, size_t size);
void leave_and_remove_folder(const char *path);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/// Writes ASCII text as UTF-16, with a byte-order mark.
void write_utf16(const char *path, const char *text, bool big_endian);

/// The file's content with a NUL after it, valid until the test ends.
const char *read_text(const char *path);

size_t count_files(void);

/// Runs a program with its output in the given files. Returns its exit code, or -1 if it is absent.
int run_program(char *const argv[], const char *out_path, const char *err_path);

/// Reads a mesh that must be good. Valid until the test ends.
const bk_mesh *good_mesh(const char *path);

void expect_contains(const char *text, const char *part);

/// Expects BK_ERROR_INPUT, with `part` in the message.
void expect_refusal(bk_status status, bk_error *error, const char *part);

void expect_bad_mesh(const char *path, const char *part);

/// `points` has three doubles for each vertex, and `triangles` three indices for each triangle.
void expect_mesh(const bk_mesh *mesh, const double *points, size_t vertex_count,
                 const uint32_t *triangles, size_t triangle_count);

/// Gives the process a locale that writes 1234.5 as 1.234,5. It needs no installed locale.
void enter_comma_locale(void);

/// Skips the test where the file, which lies outside the repository, is absent.
void require_shared(const char *path);

#endif

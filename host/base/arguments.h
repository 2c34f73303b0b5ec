// Checks on what callers pass. Those that return a bool give whether `error` is still clear.
#ifndef BK_BASE_ARGUMENTS_H
#define BK_BASE_ARGUMENTS_H

#include "error.h"
#include "vector.h"

/// Far enough below a double's range that squares of distances cannot overflow.
#define BK_LARGEST_COORDINATE 1e100
#define BK_LARGEST_FRICTION 1e6
/// Of a scene's vertices, triangles and all else: keeps every index and corner within 32 bits.
#define BK_LARGEST_COUNT ((size_t)1 << 27)
/// Of a batch's rows: beyond any memory, so it stops only a count that is garbage.
#define BK_LARGEST_BATCH ((size_t)BK_MIN(UINT64_C(1) << 40, SIZE_MAX / 64))

/// Copies the caller's options, which may be NULL, older or newer, into `own`. A newer struct is
/// refused only if it sets a field that this version lacks.
bool bk_read_options(const void *given, void *own, size_t own_size, bk_error *error);

/// Checks a view's description and gives it an explicit stride.
bool bk_check_view(bk_view *view, const char *name, size_t count, bk_error *error);

/// The same for an output.
void bk_check_output(bk_output *output, const char *name, size_t count, bk_error *error);

/// The same for positions that may have to stay those of `input`, bit for bit.
void bk_check_positions_out(bk_output *output, const char *name, bk_view input,
                            const char *input_name, bk_error *error);

/// Checks `options.flags`.
void bk_check_flags(uint64_t flags, uint64_t known, bk_error *error);

/// Checks "the `name` count" before anything is read or allocated for it.
bool bk_check_count(size_t count, const char *name, size_t limit, bk_error *error);

/// Checks that a setting is from 0 to `largest`.
bool bk_check_range(double value, const char *name, double largest, bk_error *error);

/// Reports the first coordinate that is not finite or is too large.
bool bk_check_coordinates(bk_view view, const char *name, bk_error *error);

/// Checks a view and then its coordinates, unless `error` holds a failure already.
bool bk_check_points(bk_view *view, const char *name, size_t count, bk_error *error);

#endif

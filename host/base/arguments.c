#include "arguments.h"

/// Far above any real struct: a larger size is uninitialised memory, which must not be read.
enum { LARGEST_OPTIONS = 4096 };

bool bk_read_options(const void *given, void *own, size_t own_size, bk_error *error) {
    memset(own, 0, own_size);
    if (!given) return true;
    size_t size;
    memcpy(&size, given, sizeof size);
    if (size < sizeof size || size > LARGEST_OPTIONS) {
        bk_fail(error, BK_ERROR_INPUT, "options.size is %zu; start from the _INIT macro", size);
        return false;
    }
    for (size_t at = own_size; at < size; at++)
        if (((const unsigned char *)given)[at] != 0) {
            bk_fail(error, BK_ERROR_INPUT,
                    "the options set a field at byte %zu, which Buckram %s does not have", at,
                    BK_VERSION);
            return false;
        }
    memcpy(own, given, size < own_size ? size : own_size);
    return true;
}

bool bk_check_view(bk_view *view, const char *name, size_t count, bk_error *error) {
    const size_t point_size = bk_point_size(view->scalar);
    if (view->stride == 0) view->stride = point_size;
    if (view->scalar != BK_FLOAT && view->scalar != BK_DOUBLE)
        bk_fail(error, BK_ERROR_INPUT, "%s.scalar is %d, neither BK_FLOAT nor BK_DOUBLE", name,
                (int)view->scalar);
    else if (view->count != count)
        bk_fail(error, BK_ERROR_INPUT, "%s has %zu vertices, but %zu are needed", name, view->count,
                count);
    else if (!view->data && count) bk_fail(error, BK_ERROR_INPUT, "%s.data is NULL", name);
    else if (count > BK_LARGEST_BATCH)
        bk_fail(error, BK_ERROR_INPUT, "%s.count is %zu; the limit is %zu", name, count,
                BK_LARGEST_BATCH);
    else if (view->stride > PTRDIFF_MAX / (count ? count : 1))
        bk_fail(error, BK_ERROR_INPUT, "%s.stride is %zu, so %zu points would not fit in memory",
                name, view->stride, count);
    else if (view->stride < point_size)
        bk_fail(error, BK_ERROR_INPUT, "%s.stride is %zu, but a point takes %zu bytes", name,
                view->stride, point_size);
    return error->status == BK_OK;
}

void bk_check_output(bk_output *output, const char *name, size_t count, bk_error *error) {
    bk_view view = {output->data, output->count, output->stride, output->scalar};
    bk_check_view(&view, name, count, error);
    output->stride = view.stride;
}

void bk_check_positions_out(bk_output *output, const char *name, bk_view input,
                            const char *input_name, bk_error *error) {
    bk_check_output(output, name, input.count, error);
    if (output->scalar == BK_FLOAT && input.scalar == BK_DOUBLE)
        bk_fail(error, BK_ERROR_INPUT, "%s holds floats, but it must be as precise as %s", name,
                input_name);
}

void bk_check_flags(uint64_t flags, uint64_t known, bk_error *error) {
    if (flags & ~known)
        bk_fail(error, BK_ERROR_INPUT, "options.flags has unknown bits: %#llx",
                (unsigned long long)flags);
}

bool bk_check_count(size_t count, const char *name, size_t limit, bk_error *error) {
    if (count > limit)
        bk_fail(error, BK_ERROR_INPUT, "the %s count is %zu; the limit is %zu", name, count, limit);
    return error->status == BK_OK;
}

bool bk_check_range(double value, const char *name, double largest, bk_error *error) {
    if (!(value >= 0 && value <= largest))
        bk_fail(error, BK_ERROR_INPUT, "the %s is %g; it must be from 0 to %g", name, value,
                largest);
    return error->status == BK_OK;
}

bool bk_check_coordinates(bk_view view, const char *name, bk_error *error) {
    for (size_t v = 0; v < view.count && error->status == BK_OK; v++) {
        const bk_vec point = bk_point_of(view, v);
        const double axes[3] = {point.x, point.y, point.z};
        for (int k = 0; k < 3; k++)
            if (!(fabs(axes[k]) <= BK_LARGEST_COORDINATE))
                bk_fail(
                    error, BK_ERROR_INPUT,
                    "%s: %c of vertex %zu is %g; coordinates must be finite and at most %g in size",
                    name, "xyz"[k], v, axes[k], BK_LARGEST_COORDINATE);
    }
    return error->status == BK_OK;
}

bool bk_check_points(bk_view *view, const char *name, size_t count, bk_error *error) {
    return error->status == BK_OK && bk_check_view(view, name, count, error) &&
           bk_check_coordinates(*view, name, error);
}

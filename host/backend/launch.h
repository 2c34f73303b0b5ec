// The host's view of kernels. Each header in kernels/programs is an OpenCL program, which a device
// builds when it first launches one of its kernels. It lists them in rows of
//
//     KERNEL(name, kind, precision, where, task)
//
// kind       EACH, RANGE or TEAM, as the body is defined
// precision  FLOAT, or DOUBLE, which a device without fp64 leaves to the CPU path
// where      BOTH, or CPU or DEVICE for a kernel that suits only one of them
// task       the least count of items that is worth a task of its own on a CPU
#ifndef BK_BACKEND_LAUNCH_H
#define BK_BACKEND_LAUNCH_H

#include "kernels/base/portable.h"

/// Storage on a backend. `host` is the storage itself on the CPU path, and otherwise a copy that
/// exists once the host has asked for it.
typedef struct bk_storage {
    void *host, *device;
    size_t size;
    void *pinned; ///< The driver's handle on `host`, if it provided that memory.
} bk_storage;

typedef struct bk_buffer {
    bk_storage storage;
    struct bk_buffer *next; ///< In its workspace.
    bool is_listed;
    bool is_filled; ///< For constant data that is stored when it is first needed.
    bool is_stored; ///< The host has its contents, from bk_store, and need not ask the device.
    bool is_result; ///< Results don't count against the budget.
    bool is_pinned; ///< It crosses the bus in every step, so its host copy should be page-locked.
} bk_buffer;

/// A field of a call, in order. Fields are aligned as in any C struct.
typedef struct {
    size_t size, alignment;
    bool is_buffer;
    const char *type; ///< Of a buffer's items, as written.
} bk_parameter;

enum { BK_MOST_PARAMETERS = 32 };

typedef void bk_task(const void *data, uint32_t begin, uint32_t end);

typedef struct bk_kernel_info {
    const char *name;
    const char *source; ///< Its OpenCL program.
    uint32_t task;      ///< The least count of items that is worth a task on a CPU.
    uint32_t members;   ///< Work-items in a team on a GPU; 0 if it has no teams.
    bool needs_doubles;
    bk_parameter parameters[BK_MOST_PARAMETERS + 1]; ///< Ended by a size of 0.
    bk_task *loops[3];                               ///< Portable, for AVX2 and for AVX-512.
    const struct bk_kernel_info
        *merged;     ///< What runs it for many worlds; see kernels/base/merged.h.
    uint32_t number; ///< By which that knows it.
} bk_kernel_info;

/// A call has a kernel's arguments, with a buffer for each array.
#define BK_BUFFER_FIELD(type, name) const bk_buffer *name;
#define BK_CALL_TYPE(name) \
    typedef struct { \
        BK_ARGS_##name(BK_BUFFER_FIELD, BK_VALUE_FIELD) \
    } bk_##name##_call;

/// Host code applies a program's list to this, and can then use BK_LAUNCH on its kernels.
#define BK_DECLARE_KERNEL(name, kind, precision, where, task) \
    BK_CALL_TYPE(name) extern const bk_kernel_info bk_##name##_kernel;

/// What a CPU loop gets for an array: NULL if the call leaves it out, as one that the kernel will
/// not read.
void *bk_array_argument(const bk_buffer *buffer);

/// Returns the field at or after `*offset` in a call, and moves `*offset` past it.
static inline const void *bk_next_argument(const void *call, const bk_parameter *parameter,
                                           size_t *offset) {
    const size_t at =
        (*offset + parameter->alignment - 1) / parameter->alignment * parameter->alignment;
    *offset = at + parameter->size;
    return (const char *)call + at;
}

#endif

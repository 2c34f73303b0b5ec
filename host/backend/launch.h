// The host's view of kernels/list.h: an id, a typed call and a table of arguments for each kernel.
#ifndef BK_BACKEND_LAUNCH_H
#define BK_BACKEND_LAUNCH_H

#ifndef BK_LANES
#define BK_LANES 1
#endif
#include "kernels/list.h"

/// Storage on a backend. `host` is the storage itself on the CPU path, and otherwise a copy that
/// exists once the host has asked for it.
typedef struct bk_storage {
    void *host, *device;
    size_t size;
} bk_storage;

typedef struct bk_buffer {
    bk_storage storage;
    struct bk_buffer *next; ///< In its workspace.
    bool is_listed;
    bool is_filled; ///< For constant data that is stored when it is first needed.
    bool is_stored; ///< The host has its contents, from bk_store, and need not ask the device.
    bool is_result; ///< Results don't count against the budget.
} bk_buffer;

#define BK_KERNEL_ID(name, task) BK_KERNEL_##name,
typedef enum { BK_KERNELS(BK_KERNEL_ID, BK_KERNEL_ID, BK_KERNEL_ID) BK_KERNEL_COUNT } bk_kernel;

#define BK_BUFFER_FIELD(type, name) const bk_buffer *name;
#define BK_CALL_TYPE(name, task) \
    typedef struct { \
        BK_ARGS_##name(BK_BUFFER_FIELD, BK_VALUE_FIELD) \
    } bk_##name##_call;
BK_KERNELS(BK_CALL_TYPE, BK_CALL_TYPE, BK_CALL_TYPE)

/// A field of a call, in order. Fields are aligned as in any C struct.
typedef struct {
    size_t size, alignment;
    bool is_buffer;
    const char *type; ///< Of a buffer's items, as written.
} bk_parameter;

enum { BK_MOST_PARAMETERS = 24 };

typedef void bk_task(const void *data, uint32_t begin, uint32_t end);

typedef struct {
    const char *name;
    uint32_t task; ///< The least count of items that is worth a task on a CPU.
    bool is_for_teams, needs_doubles;
    bk_parameter parameters[BK_MOST_PARAMETERS + 1]; ///< Ended by a size of 0.
    /// For a kernel of a module, else NULL: its OpenCL program, and its portable and AVX2 loops.
    const char *source;
    bk_task *portable_loop, *avx2_loop;
} bk_kernel_info;

#define BK_ARRAY_INFO(type, name) {sizeof(bk_buffer *), _Alignof(bk_buffer *), true, #type},
#define BK_VALUE_INFO(type, name) {sizeof(type), _Alignof(type), false, NULL},
#define BK_INFO_FIELDS(kernel, least, teams, doubles) \
    .name = #kernel, .task = (least), .is_for_teams = (teams), .needs_doubles = (doubles), \
    .parameters = {BK_ARGS_##kernel(BK_ARRAY_INFO, BK_VALUE_INFO){0}}

extern const bk_kernel_info bk_kernel_infos[BK_KERNEL_COUNT];

/// Returns the field at or after `*offset` in a call, and moves `*offset` past it.
const void *bk_next_argument(const void *call, const bk_parameter *parameter, size_t *offset);

#endif

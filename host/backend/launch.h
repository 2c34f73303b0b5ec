// The host's view of kernels/list.h: an id, a typed call and a table of arguments for each kernel.
#ifndef BK_BACKEND_LAUNCH_H
#define BK_BACKEND_LAUNCH_H

#ifndef BK_LANES
#define BK_LANES 1
#endif
#include "kernels/bodies.h"
#include "kernels/list.h"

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

#define BK_KERNEL_ID(kind, name, task) BK_KERNEL_##name,
typedef enum { BK_KERNELS(BK_KERNEL_ID, BK_KERNEL_ID) BK_KERNEL_COUNT } bk_kernel;

#define BK_BUFFER_FIELD(type, name) const bk_buffer *name;
#define BK_CALL_TYPE(kind, name, task) \
    typedef struct { \
        BK_ARGS_##name(BK_BUFFER_FIELD, BK_VALUE_FIELD) \
    } bk_##name##_call;
BK_KERNELS(BK_CALL_TYPE, BK_CALL_TYPE)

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
    const char *source; ///< Its OpenCL program; NULL if only the CPU path runs it.
    uint32_t task;      ///< The least count of items that is worth a task on a CPU.
    uint32_t members;   ///< Work-items in a team on a GPU; 0 if it has no teams.
    bool needs_doubles;
    bk_parameter parameters[BK_MOST_PARAMETERS + 1]; ///< Ended by a size of 0.
    bk_task *portable_loop, *avx2_loop;              ///< For a kernel of a module, else NULL.
} bk_kernel_info;

#define BK_ARRAY_INFO(type, name) {sizeof(bk_buffer *), _Alignof(bk_buffer *), true, #type},
#define BK_VALUE_INFO(type, name) {sizeof(type), _Alignof(type), false, NULL},
#define BK_EACH_MEMBERS(name) 0
#define BK_RANGE_MEMBERS(name) 0
#define BK_TEAM_MEMBERS(name) BK_MEMBERS_##name
#define BK_INFO_FIELDS(kind, kernel, least, doubles, program) \
    .name = #kernel, .source = (program), .task = (least), .members = BK_##kind##_MEMBERS(kernel), \
    .needs_doubles = (doubles), .parameters = {BK_ARGS_##kernel(BK_ARRAY_INFO, BK_VALUE_INFO){0}}

/// The texts of kernels/programs.
extern const char bk_basics_source[], bk_trees_source[], bk_hits_source[], bk_batches_source[],
    bk_response_source[];

extern const bk_kernel_info bk_kernel_infos[BK_KERNEL_COUNT];

/// Returns the field at or after `*offset` in a call, and moves `*offset` past it.
const void *bk_next_argument(const void *call, const bk_parameter *parameter, size_t *offset);

#endif

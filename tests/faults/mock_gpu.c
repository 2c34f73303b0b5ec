#include "mock_gpu.h"

#include "mock_kernels.h"

#include <stdlib.h>

// The functions have OpenCL's signatures, and need few of their arguments.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

enum { GARBAGE = 0xa5, ALIGNMENT = 128 };

mock_gpu_state mock_gpu;

static char platform, device;
static bk_buffer *pinned_buffers;

static bool is_lost(void) {
    return mock_gpu.losing && mock_gpu.waits >= mock_gpu.losing;
}

/// Begins a call, and says how it ends.
static cl_int outcome(bool waits) {
    mock_gpu.waits += waits;
    if (++mock_gpu.calls != mock_gpu.failing && !(waits && is_lost())) return CL_SUCCESS;

    return mock_gpu.calls % 3 ? CL_OUT_OF_RESOURCES : CL_OUT_OF_HOST_MEMORY;
}

/// A transfer that has not blocked, and the bytes that it read when it was queued.
typedef struct transfer {
    struct transfer *next;
    void *host;
    size_t size;
    bool is_read;
    char bytes[];
} transfer;

static transfer *transfers, **last_transfer = &transfers;
static bool has_work;

static void queue_transfer(void *host, const void *source, size_t size, bool is_read) {
    transfer *t = *last_transfer = malloc(sizeof *t + size);
    *t = (transfer){NULL, host, size, is_read};
    memcpy(t->bytes, source, size);
    if (is_read) memset(host, GARBAGE, size);
    last_transfer = &t->next;
    has_work = true;
}

/// Begins a call that waits for the queue.
static cl_int drain(void) {
    const cl_int status = outcome(true);
    while (transfers) {
        transfer *t = transfers;
        if (t->is_read && status == CL_SUCCESS) memcpy(t->host, t->bytes, t->size);
        if (!t->is_read && memcmp(t->host, t->bytes, t->size) != 0) abort();
        transfers = t->next;
        free(t);
    }
    last_transfer = &transfers;
    has_work = false;
    return status;
}

static void *create(size_t size, cl_int *code) {
    *code = outcome(true);
    if (*code != CL_SUCCESS) return NULL;
    mock_gpu.handles++;
    return memset(malloc(size), GARBAGE, size);
}

static cl_int destroy(void *handle) {
    mock_gpu.handles--;
    free(handle);
    return CL_SUCCESS;
}

cl_int mock_gpu_answer(const void *value, size_t size, size_t room, void *out, size_t *out_size) {
    if (out && room < size) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, size);
    if (out_size) *out_size = size;
    return CL_SUCCESS;
}

#define BEGIN(waits) \
    const cl_int status = outcome(waits); \
    if (status != CL_SUCCESS) return status
#define ANSWER(type, ...) mock_gpu_answer(&(type){__VA_ARGS__}, sizeof(type), room, out, size)
#define TEXT(text) mock_gpu_answer(text, sizeof(text), room, out, size)
#define INFO_PARAMETERS cl_uint key, size_t room, void *out, size_t *size
#define EVENT_PARAMETERS cl_uint event_count, const cl_event *events, cl_event *event

static cl_int GetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *count) {
    BEGIN(false);
    ids[0] = (cl_platform_id)&platform;
    *count = 1;
    return CL_SUCCESS;
}

static cl_int GetPlatformInfo(cl_platform_id id, INFO_PARAMETERS) {
    BEGIN(false);
    return TEXT("Mock");
}

static cl_int GetDeviceIDs(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids,
                           cl_uint *count) {
    BEGIN(false);
    ids[0] = (cl_device_id)&device;
    *count = 1;
    return CL_SUCCESS;
}

static cl_int GetDeviceInfo(cl_device_id id, INFO_PARAMETERS) {
    BEGIN(false);
    typedef size_t three_sizes[3];
    const cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    switch (key) {
    case CL_DEVICE_NAME: return TEXT("Mock GPU");
    case CL_DRIVER_VERSION: return TEXT("1");
    case CL_DEVICE_VERSION: return TEXT("OpenCL 1.2 mock");
    case CL_DEVICE_OPENCL_C_VERSION: return TEXT("OpenCL C 1.2 mock");
    case CL_DEVICE_PROFILE: return TEXT("FULL_PROFILE");
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: return ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_SINGLE_FP_CONFIG: return ANSWER(cl_device_fp_config, ieee);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return ANSWER(cl_device_fp_config, mock_gpu.lacks_doubles ? 0 : ieee);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(cl_ulong, mock_gpu.memory ? mock_gpu.memory : 1 << 20);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(cl_ulong, 256 << 20);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(cl_ulong, 32 << 10);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return ANSWER(three_sizes, 256, 256, 256);
    default: return CL_INVALID_VALUE;
    }
}

static cl_context CreateContext(const cl_context_properties *properties, cl_uint count,
                                const cl_device_id *ids,
                                void (*notify)(const char *, const void *, size_t, void *),
                                void *user, cl_int *code) {
    return create(1, code);
}

static cl_command_queue CreateCommandQueue(cl_context context, cl_device_id id,
                                           cl_command_queue_properties properties, cl_int *code) {
    return create(1, code);
}

static cl_program CreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *code) {
    return create(1, code);
}

static cl_program CreateProgramWithBinary(cl_context context, cl_uint count,
                                          const cl_device_id *ids, const size_t *lengths,
                                          const unsigned char **binaries, cl_int *statuses,
                                          cl_int *code) {
    if (statuses) *statuses = CL_SUCCESS;
    return create(1, code);
}

static cl_int BuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                           const char *flags, void (*notify)(cl_program, void *), void *user) {
    mock_gpu.traffic.builds++;
    return outcome(true);
}

static cl_int GetProgramInfo(cl_program program, INFO_PARAMETERS) {
    BEGIN(false);
    switch (key) {
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(cl_uint, 1);
    case CL_PROGRAM_DEVICES: return ANSWER(cl_device_id, (cl_device_id)&device);
    case CL_PROGRAM_BINARY_SIZES: return ANSWER(size_t, sizeof "binary");
    case CL_PROGRAM_BINARIES:
        return mock_gpu_answer("binary", sizeof "binary", SIZE_MAX, *(void **)out, NULL);
    default: return CL_INVALID_VALUE;
    }
}

/// It does not count among the calls, since no result depends on it.
static cl_int GetProgramBuildInfo(cl_program program, cl_device_id id, INFO_PARAMETERS) {
    return TEXT("built\n");
}

static cl_kernel CreateKernel(cl_program program, const char *name, cl_int *code) {
    mock_kernel *kernel = create(sizeof *kernel, code);
    if (kernel && !mock_kernel_find(kernel, name)) abort();
    return (cl_kernel)kernel;
}

static cl_int GetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, INFO_PARAMETERS) {
    BEGIN(false);
    return ANSWER(size_t, 256);
}

static cl_int SetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    const cl_int status =
        index == 0 || mock_gpu.counts_every_argument ? outcome(false) : CL_SUCCESS;
    if (status != CL_SUCCESS) return status;
    void *argument = &((mock_kernel *)kernel)->arguments[index];
    if (value && size > sizeof((mock_kernel *)kernel)->arguments[0]) return CL_INVALID_ARG_SIZE;
    if (value) memcpy(argument, value, size);
    return CL_SUCCESS;
}

/// Pinning does not count among the calls, since no result depends on it.
static bk_buffer *create_pinned(cl_int *code) {
    *code = mock_gpu.refuses_pinning ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
    mock_gpu.handles += *code == CL_SUCCESS;
    return *code == CL_SUCCESS ? malloc(sizeof(bk_buffer)) : NULL;
}

/// A cl_mem is a bk_buffer, which the CPU path's loops can take, and then its bytes.
static cl_mem CreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                           cl_int *code) {
    bk_buffer *buffer =
        flags & CL_MEM_ALLOC_HOST_PTR ? create_pinned(code) : create(sizeof *buffer, code);
    if (size > mock_gpu.largest_grant && mock_gpu.largest_grant && buffer) {
        destroy(buffer);
        mock_gpu.refusals++;
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    if (!buffer) return NULL;
    *buffer = (bk_buffer){.storage.size = size, .is_pinned = flags & CL_MEM_ALLOC_HOST_PTR};
    if (posix_memalign(&buffer->storage.host, ALIGNMENT, size) != 0) abort();
    if (host) memcpy(buffer->storage.host, host, size);
    else memset(buffer->storage.host, GARBAGE, size);
    if (buffer->is_pinned) {
        buffer->next = pinned_buffers;
        pinned_buffers = buffer;
    }
    return (cl_mem)buffer;
}

static cl_int ReleaseMemObject(cl_mem memory) {
    bk_buffer *buffer = (bk_buffer *)memory, **link = &pinned_buffers;
    while (*link && *link != buffer) link = &(*link)->next;
    if (*link) *link = buffer->next;
    free(buffer->storage.host);
    return destroy(buffer);
}

static char *bytes_of(cl_mem memory, size_t offset, size_t size) {
    const bk_storage *storage = &((const bk_buffer *)memory)->storage;
    if (size == 0 || offset + size > storage->size) abort();
    return (char *)storage->host + offset;
}

static void give_event(cl_event *event) {
    if (!event) return;
    mock_gpu.handles++;
    *event = malloc(1);
}

static cl_int begin_transfer(const void *host, size_t size, cl_bool blocks, size_t *moved) {
    const bk_buffer *pinned = pinned_buffers;
    while (pinned && pinned->storage.host != host) pinned = pinned->next;
    mock_gpu.traffic.unpinned += pinned ? 0 : size;
    mock_gpu.traffic.stalls += blocks;
    *moved += size;
    return blocks ? drain() : outcome(false);
}

static cl_int EnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                                size_t offset, size_t size, void *to, EVENT_PARAMETERS) {
    const cl_int status = begin_transfer(to, size, blocks, &mock_gpu.traffic.fetched);
    if (status != CL_SUCCESS) memset(to, GARBAGE, size);
    else if (blocks) memcpy(to, bytes_of(memory, offset, size), size);
    else queue_transfer(to, bytes_of(memory, offset, size), size, true);
    if (status == CL_SUCCESS) give_event(event);
    return status;
}

static cl_int EnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                                 size_t offset, size_t size, const void *from, EVENT_PARAMETERS) {
    const cl_int status = begin_transfer(from, size, blocks, &mock_gpu.traffic.sent);
    if (status != CL_SUCCESS) return status;
    memcpy(bytes_of(memory, offset, size), from, size);
    if (!blocks) queue_transfer((void *)from, from, size, false);
    give_event(event);
    return CL_SUCCESS;
}

static void *EnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                              cl_map_flags flags, size_t offset, size_t size, EVENT_PARAMETERS,
                              cl_int *code) {
    *code = ((const bk_buffer *)memory)->is_pinned ? CL_SUCCESS : drain();
    mock_gpu.traffic.stalls++;
    mock_gpu.handles += *code == CL_SUCCESS;
    return *code == CL_SUCCESS ? bytes_of(memory, offset, size) : NULL;
}

/// A pinned buffer is unmapped only to be released.
static cl_int EnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *mapped,
                                    EVENT_PARAMETERS) {
    mock_gpu.handles--;
    return ((const bk_buffer *)memory)->is_pinned ? CL_SUCCESS : outcome(false);
}

static cl_int EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                   const size_t *offset, const size_t *global, const size_t *local,
                                   EVENT_PARAMETERS) {
    BEGIN(false);
    mock_gpu.traffic.launches++;
    has_work = true;
    if (!is_lost() && !mock_gpu.skips_kernels) mock_kernel_run((const mock_kernel *)handle);
    give_event(event);
    return CL_SUCCESS;
}

// The clocks' calls don't count, since no result depends on them.

static cl_int EnqueueMarkerWithWaitList(cl_command_queue queue, EVENT_PARAMETERS) {
    if (is_lost()) return CL_OUT_OF_RESOURCES;
    give_event(event);
    return CL_SUCCESS;
}

/// Every command is queued at 1 ms, starts at 2 ms and ends at 3 ms.
static cl_int GetEventProfilingInfo(cl_event event, INFO_PARAMETERS) {
    if (is_lost()) return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(cl_ulong, key == CL_PROFILING_COMMAND_QUEUED  ? 1000000
                            : key == CL_PROFILING_COMMAND_START ? 2000000
                                                                : 3000000);
}

static cl_int Finish(cl_command_queue queue) {
    mock_gpu.traffic.stalls += has_work;
    return drain();
}

#define RELEASE(name, type) \
    static cl_int name(type handle) { \
        return destroy(handle); \
    }
RELEASE(ReleaseContext, cl_context)
RELEASE(ReleaseCommandQueue, cl_command_queue)
RELEASE(ReleaseProgram, cl_program)
RELEASE(ReleaseKernel, cl_kernel)
RELEASE(ReleaseEvent, cl_event)

/// What is left out serves only a caller's own queue.
bk_loader mock_gpu_loader(void) {
#define OWN(name) .name = name
    return (bk_loader){OWN(GetPlatformIDs),
                       OWN(GetPlatformInfo),
                       OWN(GetDeviceIDs),
                       OWN(GetDeviceInfo),
                       OWN(CreateContext),
                       OWN(ReleaseContext),
                       OWN(CreateCommandQueue),
                       OWN(ReleaseCommandQueue),
                       OWN(CreateProgramWithSource),
                       OWN(CreateProgramWithBinary),
                       OWN(BuildProgram),
                       OWN(GetProgramInfo),
                       OWN(GetProgramBuildInfo),
                       OWN(ReleaseProgram),
                       OWN(CreateKernel),
                       OWN(GetKernelWorkGroupInfo),
                       OWN(SetKernelArg),
                       OWN(ReleaseKernel),
                       OWN(CreateBuffer),
                       OWN(ReleaseMemObject),
                       OWN(EnqueueReadBuffer),
                       OWN(EnqueueWriteBuffer),
                       OWN(EnqueueMapBuffer),
                       OWN(EnqueueUnmapMemObject),
                       OWN(EnqueueNDRangeKernel),
                       OWN(EnqueueMarkerWithWaitList),
                       OWN(GetEventProfilingInfo),
                       OWN(ReleaseEvent),
                       OWN(Finish)};
}

bool mock_loader_open(bk_loader *cl, bk_error *error) __asm__("__wrap_bk_loader_open");

bool mock_loader_open(bk_loader *cl, bk_error *error) {
    if (mock_gpu.open) return mock_gpu.open(cl, error);
    *cl = mock_gpu_loader();
    return true;
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)

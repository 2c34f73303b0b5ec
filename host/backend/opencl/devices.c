#include "devices.h"

#include "fallback_cpu/machine.h"
#include "host/backend/engine.h"

enum { MOST_PLATFORMS = 16, MOST_DIMENSIONS = 16 };

/// A driver gives no part of a text that does not fit, and lists of extensions take kilobytes.
enum { LONGEST_TEXT = 16384 };

/// What bit-identity needs. Denormal floats may be flushed.
#define FLOAT_NEEDS (CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN)
#define DOUBLE_NEEDS (FLOAT_NEEDS | CL_FP_DENORM)

// From cl_khr_pci_bus_info and cl_nv_device_attribute_query.
enum { PCI_KHR = 0x410F, PCI_BUS_NV = 0x4008, PCI_SLOT_NV = 0x4009, PCI_DOMAIN_NV = 0x400A };

/// Leaves the value as it is where the driver has no answer.
#define QUERY(cl, id, key, value) \
    ((cl)->GetDeviceInfo(id, key, sizeof(value), &(value), NULL) == CL_SUCCESS)

typedef struct {
    char text[LONGEST_TEXT];
} answer;

/// Empty where the driver has no answer.
static const char *ask_text(const bk_loader *cl, cl_device_id id, cl_device_info key, answer *to) {
    if (!QUERY(cl, id, key, to->text)) to->text[0] = '\0';
    to->text[LONGEST_TEXT - 1] = '\0';
    return to->text;
}

/// Cuts what does not fit, and the spaces with which some drivers pad a name.
static void keep_name(const char *text, char name[BK_NAME_SIZE]) {
    text += strspn(text, " ");
    size_t length = strnlen(text, BK_NAME_SIZE - 1);
    while (length > 0 && text[length - 1] == ' ') length--;
    memcpy(name, text, length);
    name[length] = '\0';
}

static void find_names(const bk_loader *cl, bk_device *device) {
    answer got;
    keep_name(ask_text(cl, device->id, CL_DEVICE_NAME, &got), device->name);
    keep_name(ask_text(cl, device->id, CL_DRIVER_VERSION, &got), device->driver);
    keep_name(ask_text(cl, device->id, CL_DEVICE_VERSION, &got), device->version);
    if (cl->GetPlatformInfo(device->platform_id, CL_PLATFORM_NAME, sizeof got.text, got.text,
                            NULL) == CL_SUCCESS)
        keep_name(got.text, device->platform);
}

static bool has_long_integers(const bk_loader *cl, cl_device_id id) {
    answer got;
    return strcmp(ask_text(cl, id, CL_DEVICE_PROFILE, &got), "EMBEDDED_PROFILE") != 0 ||
           strstr(ask_text(cl, id, CL_DEVICE_EXTENSIONS, &got), "cles_khr_int64");
}

static void find_locality(const bk_loader *cl, bk_device *device) {
    uint32_t address[4] = {0};
    if (!QUERY(cl, device->id, PCI_KHR, address)) {
        cl_uint slot = 0;
        if (!QUERY(cl, device->id, PCI_BUS_NV, address[1]) ||
            !QUERY(cl, device->id, PCI_SLOT_NV, slot))
            return;
        (void)QUERY(cl, device->id, PCI_DOMAIN_NV, address[0]);
        address[2] = slot >> 3;
        address[3] = slot & 7;
    }
    bk_pci_locality(address, device->locality, sizeof device->locality);
}

static const char *find_defect(const bk_loader *cl, const bk_device *device) {
    cl_bool is_available = 0, has_compiler = 0, is_little_endian = 0;
    cl_device_fp_config floats = 0;
    (void)QUERY(cl, device->id, CL_DEVICE_AVAILABLE, is_available);
    (void)QUERY(cl, device->id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    (void)QUERY(cl, device->id, CL_DEVICE_ENDIAN_LITTLE, is_little_endian);
    (void)QUERY(cl, device->id, CL_DEVICE_SINGLE_FP_CONFIG, floats);
    if (!is_available) return "it is not available";
    if (!has_compiler) return "it has no compiler";
    if (strncmp(device->version, "OpenCL 1.0", 10) == 0 ||
        strncmp(device->version, "OpenCL 1.1", 10) == 0)
        return "it is older than OpenCL 1.2";
    if (!is_little_endian != (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__))
        return "its byte order is not the host's";
    if ((floats & FLOAT_NEEDS) != FLOAT_NEEDS)
        return "its floats lack rounding to nearest, or infinities";
    if (device->local_memory < BK_LOCAL_MEMORY) return "it has less than 32 KiB of local memory";
    if (!has_long_integers(cl, device->id)) return "it has no 64-bit integers";
    return "";
}

static void describe(const bk_loader *cl, bk_device *device, uint32_t index) {
    cl_device_id id = device->id;
    find_names(cl, device);
    bk_device_info *info = &device->info;
    *info = (bk_device_info){.backend = BK_BACKEND_OPENCL,
                             .index = index,
                             .name = device->name,
                             .platform = device->platform,
                             .driver = device->driver,
                             .locality = device->locality,
                             .reason = "",
                             .build_log = ""};
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    size_t widths[MOST_DIMENSIONS] = {0};
    (void)QUERY(cl, id, CL_DEVICE_TYPE, type);
    (void)QUERY(cl, id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    (void)QUERY(cl, id, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory);
    (void)QUERY(cl, id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, info->cache);
    (void)QUERY(cl, id, CL_DEVICE_MAX_COMPUTE_UNITS, info->threads);
    (void)QUERY(cl, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->largest_buffer);
    (void)QUERY(cl, id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory);
    (void)QUERY(cl, id, CL_DEVICE_MAX_WORK_ITEM_SIZES, widths);
    device->widest_group = widths[0];
    // Simulators claim every type at once.
    device->is_cpu = type & CL_DEVICE_TYPE_CPU;
    info->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !device->is_cpu;
    info->has_doubles = (doubles & DOUBLE_NEEDS) == DOUBLE_NEEDS;
    cl_bool shares_memory = CL_FALSE;
    (void)QUERY(cl, id, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory);
    device->is_discrete = info->is_gpu && !shares_memory;
    info->defect = find_defect(cl, device);
    if (info->is_gpu) find_locality(cl, device);
}

static void enumerate(bk_device_list *list) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (list->cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint p = 0; p < BK_MIN(platform_count, MOST_PLATFORMS); p++) {
        cl_device_id ids[BK_MOST_DEVICES];
        cl_uint count = 0;
        if (list->cl.GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, BK_MOST_DEVICES, ids, &count) !=
            CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < count && list->count < BK_MOST_DEVICES; d++) {
            bk_device *device = &list->devices[list->count];
            device->platform_id = platforms[p];
            device->id = ids[d];
            describe(&list->cl, device, (uint32_t)list->count++);
        }
    }
    if (list->count == 0)
        bk_fail(&list->absence, BK_ERROR_DEVICE,
                platform_count ? "no OpenCL platform has a device"
                               : "no OpenCL platform is installed");
}

static void take_device_of_queue(bk_device_list *list) {
    bk_device *device = list->devices;
    if (list->cl.GetCommandQueueInfo(list->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                     &device->id, NULL) != CL_SUCCESS ||
        list->cl.GetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                               &device->platform_id, NULL) != CL_SUCCESS)
        bk_fail(&list->absence, BK_ERROR_INPUT, "the queue is not an OpenCL command queue");
    else describe(&list->cl, device, (uint32_t)list->count++);
}

bk_device_list *bk_list_devices(const bk_heap *heap, cl_command_queue queue, bk_error *error) {
    bk_device_list *list = bk_allocate(heap, 1, sizeof *list, error);
    if (!list) return NULL;
    list->heap = *heap;
    list->queue = queue;
    list->devices = bk_allocate(heap, BK_MOST_DEVICES, sizeof *list->devices, error);
    if (!list->devices) {
        bk_device_list_destroy(list);
        return NULL;
    }
    if (!bk_loader_open(&list->cl, &list->absence)) return list;
    if (queue) take_device_of_queue(list);
    else enumerate(list);
    return list;
}

bk_status bk_device_list_create(bk_device_list **list, bk_error *error) {
    bk_error failure = {0};
    if (list) *list = bk_list_devices(&(bk_heap){0}, NULL, &failure);
    else bk_fail(&failure, BK_ERROR_INPUT, "list is NULL");
    return bk_report(&failure, error);
}

void bk_device_list_destroy(bk_device_list *list) {
    if (!list) return;
    const bk_heap heap = list->heap;
    bk_free(&heap, list->devices);
    bk_free(&heap, list);
}

const bk_device_info *bk_device_list_get(const bk_device_list *list, size_t index) {
    return list && index < list->count ? &list->devices[index].info : NULL;
}

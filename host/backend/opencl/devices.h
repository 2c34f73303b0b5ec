// The OpenCL devices of all platforms, in the loader's order.
#ifndef BK_BACKEND_OPENCL_DEVICES_H
#define BK_BACKEND_OPENCL_DEVICES_H

#include "host/base/heap.h"
#include "loader.h"

enum { BK_NAME_SIZE = 256, BK_MOST_DEVICES = 64 };

/// `info` points into the record itself, which therefore stays where the list put it.
typedef struct {
    bk_device_info info;
    cl_platform_id platform_id;
    cl_device_id id;
    uint64_t largest_buffer, local_memory; ///< In bytes.
    size_t widest_group;
    bool is_cpu;
    bool is_discrete; ///< A GPU with memory of its own.
    char name[BK_NAME_SIZE], platform[BK_NAME_SIZE], driver[BK_NAME_SIZE];
    char version[BK_NAME_SIZE], locality[BK_NAME_SIZE];
} bk_device;

struct bk_device_list {
    bk_loader cl;
    bk_error absence; ///< Why the list is empty, if it is.
    bk_heap heap;
    cl_command_queue queue; ///< The caller's, if the list holds just its device.
    size_t count;
    bk_device *devices;
};

/// All devices, or that of `queue` if it is not NULL. NULL if memory ran out.
bk_device_list *bk_list_devices(const bk_heap *heap, cl_command_queue queue, bk_error *error);

#endif

// The OpenCL devices of all platforms, in the loader's order.
#ifndef BK_OPENCL_DEVICES_H
#define BK_OPENCL_DEVICES_H

#include "loader.h"

enum { BK_NAME_SIZE = 256 };

/// `info` points into the record itself, which therefore stays where the list put it.
typedef struct {
    bk_device_info info;
    cl_platform_id platform_id;
    cl_device_id id;
    uint64_t largest_buffer;
    bool is_cpu;
    char name[BK_NAME_SIZE], platform[BK_NAME_SIZE], driver[BK_NAME_SIZE];
    char version[BK_NAME_SIZE], locality[BK_NAME_SIZE];
} bk_device;

struct bk_device_list {
    bk_loader cl;
    bk_error absence; ///< Why the list is empty, if it is.
    size_t count;
    bk_device *devices;
};

#endif

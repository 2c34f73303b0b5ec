#include "loader.h"

#include <dlfcn.h>
#include <string.h>

#ifdef __APPLE__
#define LOADER_NAME "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define LOADER_NAME "libOpenCL.so.1"
#endif

static void find(void *library, const char *name, void *pointer, bk_error *error) {
    void *symbol = dlsym(library, name);
    if (!symbol)
        bk_fail(error, BK_ERROR_DEVICE, "the OpenCL loader has no %s; 1.2 is needed", name);
    memcpy(pointer, &symbol, sizeof symbol);
}

bool bk_loader_open(bk_loader *cl, bk_error *error) {
    // Never closed: drivers leave threads and exit handlers behind.
    void *library = dlopen(LOADER_NAME, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        bk_fail(error, BK_ERROR_DEVICE, "no OpenCL loader (" LOADER_NAME ") is installed");
        return false;
    }
#define FIND(name) find(library, "cl" #name, &cl->name, error);
    BK_OPENCL_FUNCTIONS(FIND)
    return error->status == BK_OK;
}

bool bk_opencl_check(cl_int code, const char *what, bk_error *error) {
    if (code == CL_SUCCESS) return true;
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
        bk_fail(error, BK_ERROR_MEMORY, "OpenCL ran out of memory in %s (error %d)", what, code);
    else bk_fail(error, BK_ERROR_DEVICE, "%s failed with OpenCL error %d", what, code);
    return false;
}

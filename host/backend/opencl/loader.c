#include "loader.h"

static bk_any_function *find(void *library, const char *name, bk_error *error) {
    bk_any_function *function = bk_find_function(library, name);
    if (!function)
        bk_fail(error, BK_ERROR_DEVICE, "the OpenCL loader has no %s; 1.2 is needed", name);
    return function;
}

bool bk_loader_open(bk_loader *cl, bk_error *error) {
    void *library = bk_open_opencl_library();
    if (!library) {
        bk_fail(error, BK_ERROR_DEVICE, "no OpenCL loader (%s) is installed",
                bk_opencl_library_name);
        return false;
    }
#define FIND(name) cl->name = (__typeof__(cl->name))find(library, "cl" #name, error);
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

// The ICD loader, opened at run time so that one binary also runs where there is no OpenCL.
#ifndef BK_BACKEND_OPENCL_LOADER_H
#define BK_BACKEND_OPENCL_LOADER_H

#include "host/base/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#define CL_SILENCE_DEPRECATION // For macOS.
#include <buckram/opencl.h>

#define BK_OPENCL_FUNCTIONS(EACH) \
    EACH(GetPlatformIDs) \
    EACH(GetPlatformInfo) \
    EACH(GetDeviceIDs) \
    EACH(GetDeviceInfo) \
    EACH(CreateContext) \
    EACH(RetainContext) \
    EACH(ReleaseContext) \
    EACH(CreateCommandQueue) \
    EACH(GetCommandQueueInfo) \
    EACH(RetainCommandQueue) \
    EACH(ReleaseCommandQueue) \
    EACH(CreateProgramWithSource) \
    EACH(CreateProgramWithBinary) \
    EACH(BuildProgram) \
    EACH(GetProgramInfo) \
    EACH(GetProgramBuildInfo) \
    EACH(ReleaseProgram) \
    EACH(CreateKernel) \
    EACH(GetKernelWorkGroupInfo) \
    EACH(SetKernelArg) \
    EACH(ReleaseKernel) \
    EACH(CreateBuffer) \
    EACH(GetMemObjectInfo) \
    EACH(ReleaseMemObject) \
    EACH(EnqueueReadBuffer) \
    EACH(EnqueueWriteBuffer) \
    EACH(EnqueueMapBuffer) \
    EACH(EnqueueUnmapMemObject) \
    EACH(EnqueueNDRangeKernel) \
    EACH(EnqueueMarkerWithWaitList) \
    EACH(GetEventProfilingInfo) \
    EACH(ReleaseEvent) \
    EACH(Finish)

#define BK_OPENCL_POINTER(name) __typeof__(cl##name) *name; // NOLINT(bugprone-macro-parentheses)
typedef struct {
    BK_OPENCL_FUNCTIONS(BK_OPENCL_POINTER)
} bk_loader;

bool bk_loader_open(bk_loader *cl, bk_error *error);

/// Records a failure of the OpenCL call named `what`. Returns whether it succeeded.
bool bk_opencl_check(cl_int code, const char *what, bk_error *error);

#endif

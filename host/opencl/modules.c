// Builds modules, and creates their kernels, when they are first used.
#include "opencl.h"

#include <stdio.h>

static cl_program program_of(bk_opencl *opencl, const char *source, bk_error *error) {
    for (bk_module *module = opencl->modules; module < opencl->modules + BK_MOST_MODULES;
         module++) {
        if (!module->program) *module = (bk_module){source, bk_opencl_build(opencl, source, error)};
        if (module->source == source) return module->program;
    }
    bk_fail(error, BK_ERROR_DEVICE, "more than %d modules of kernels are in use", BK_MOST_MODULES);
    return NULL;
}

int bk_opencl_find_entry(bk_engine *engine, const bk_kernel_info *kernel, bool *is_new) {
    bk_opencl *opencl = engine->backend;
    for (int entry = BK_ENTRY_COUNT; entry < BK_MOST_ENTRIES; entry++) {
        if (opencl->module_kernels[entry] == kernel) return entry;
        if (opencl->module_kernels[entry]) continue;
        char name[BK_NAME_SIZE];
        (void)snprintf(name, sizeof name, "%s_entry", kernel->name);
        cl_program program = program_of(opencl, kernel->source, &engine->error);
        if (program) bk_opencl_create_entry(opencl, entry, program, name, &engine->error);
        *is_new = bk_is_ok(engine);
        if (*is_new) opencl->module_kernels[entry] = kernel;
        return entry;
    }
    bk_fail(&engine->error, BK_ERROR_DEVICE, "too many kernels of modules are in use");
    return 0;
}

#define _DEFAULT_SOURCE // For madvise.
#include "../system.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __APPLE__
#define HOME_CACHES "/Library/Caches"
const char bk_opencl_library_name[] = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#else
#define HOME_CACHES "/.cache"
const char bk_opencl_library_name[] = "libOpenCL.so.1";
#endif

double bk_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void bk_set_default_modes(void) {
    fesetenv(FE_DFL_ENV);
}

bk_modes bk_take_modes(void) {
    bk_modes modes = {0};
    fegetenv(&modes.standard);
    bk_set_default_modes();
    return modes;
}

void bk_restore_modes(const bk_modes *modes) {
    fesetenv(&modes->standard);
}

void *bk_native_allocate(size_t alignment, size_t size, size_t used) {
    void *memory = aligned_alloc(alignment, size);
#ifdef MADV_HUGEPAGE
    if (memory && alignment == BK_HUGE_PAGE) (void)madvise(memory, used, MADV_HUGEPAGE);
#endif
    (void)used;
    return memory;
}

void bk_native_free(void *memory) {
    free(memory);
}

void *bk_locale_enter(void) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void bk_locale_leave(void *previous) {
    freelocale(uselocale(previous));
}

bk_errno_text bk_errno_text_of(int number) {
    bk_errno_text result = {""};
    (void)strerror_r(number, result.text, sizeof result.text);
    return result;
}

bool bk_user_cache_folder(char *folder, size_t size) {
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (chosen && *chosen == '/') return (size_t)snprintf(folder, size, "%s", chosen) < size;
    return home && *home && (size_t)snprintf(folder, size, "%s" HOME_CACHES, home) < size;
}

void *bk_open_opencl_library(void) {
    return dlopen(bk_opencl_library_name, RTLD_NOW | RTLD_LOCAL);
}

bk_any_function *bk_find_function(void *library, const char *name) {
    void *symbol = dlsym(library, name);
    bk_any_function *function = NULL;
    memcpy(&function, &symbol, sizeof symbol);
    return function;
}

#include "../system.h"

#include "win32.h"

#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <xmmintrin.h>

const char bk_opencl_library_name[] = "OpenCL.dll";

double bk_now(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

void bk_set_default_modes(void) {
    fesetenv(FE_DFL_ENV);
    _mm_setcsr(_MM_MASK_MASK); // MinGW's fesetenv sets only the x87 unit.
}

bk_modes bk_take_modes(void) {
    bk_modes modes = {.vector = _mm_getcsr()};
    fegetenv(&modes.standard);
    bk_set_default_modes();
    return modes;
}

void bk_restore_modes(const bk_modes *modes) {
    fesetenv(&modes->standard);
    _mm_setcsr(modes->vector);
}

// Huge pages need a privilege that users lack, so aligning to one would only waste memory.
void *bk_native_allocate(size_t alignment, size_t size, size_t used) {
    enum { PAGE = 4096 };
    return alignment > PAGE ? _aligned_malloc(used + PAGE, PAGE) : _aligned_malloc(size, alignment);
}

void bk_native_free(void *memory) {
    _aligned_free(memory);
}

typedef struct thread_locale {
    int sharing;    ///< What _configthreadlocale returned.
    wchar_t name[]; ///< Of the numbers' locale.
} thread_locale;

/// Its address says that the locale needed no change, as in nearly every program.
static const char unchanged;

void *bk_locale_enter(void) {
    if (strcmp(localeconv()->decimal_point, ".") == 0) return (void *)&unchanged;
    const int sharing = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    const wchar_t *name = _wsetlocale(LC_NUMERIC, NULL);
    const size_t size = name ? (wcslen(name) + 1) * sizeof *name : 0;
    thread_locale *previous = name ? malloc(sizeof *previous + size) : NULL;
    if (previous) {
        previous->sharing = sharing;
        memcpy(previous->name, name, size);
        if (_wsetlocale(LC_NUMERIC, L"C")) return previous;
    }
    free(previous);
    _configthreadlocale(sharing);
    return NULL;
}

void bk_locale_leave(void *previous) {
    if (previous == &unchanged) return;
    thread_locale *before = previous;
    _wsetlocale(LC_NUMERIC, before->name);
    _configthreadlocale(before->sharing);
    free(before);
}

bk_errno_text bk_errno_text_of(int number) {
    if (number == EBUSY) return (bk_errno_text){"Another program has it open"};
    if (number == EILSEQ) return (bk_errno_text){"The name is not UTF-8, or Windows forbids it"};
    bk_errno_text result = {""};
    (void)strerror_s(result.text, sizeof result.text, number);
    return result;
}

bool bk_user_cache_folder(char *folder, size_t size) {
    bk_wide_path wide;
    const DWORD length = GetEnvironmentVariableW(L"LOCALAPPDATA", wide.text, BK_PATH_SIZE);
    return length > 0 && length < BK_PATH_SIZE && bk_narrow(wide.text, folder, size);
}

// Neither the working folder nor the PATH is searched: a folder of meshes must not supply code.
void *bk_open_opencl_library(void) {
    return LoadLibraryExA(bk_opencl_library_name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

bk_any_function *bk_find_function(void *library, const char *name) {
    return (bk_any_function *)GetProcAddress(library, name);
}

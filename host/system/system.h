// What the libraries need of the system, apart from files. This folder holds all that differs
// between systems: posix/ serves Linux and macOS, and windows/ serves Windows.
#ifndef BK_SYSTEM_SYSTEM_H
#define BK_SYSTEM_SYSTEM_H

#include <fenv.h>
#include <stdbool.h>
#include <stddef.h>

/// Checks a function's format as C99's. To MinGW's GCC, "printf" means an older one.
#if defined(__MINGW32__) && !defined(__clang__)
#define BK_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define BK_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif

#ifdef __linux__
#define BK_HAS_CONTROL_GROUPS true
#else
#define BK_HAS_CONTROL_GROUPS false
#endif

/// Seconds from some fixed moment. It serves reports, and never decides a result.
double bk_now(void);

/// A thread's floating-point modes.
typedef struct bk_modes {
    fenv_t standard;
    unsigned vector; ///< SSE's, where fenv.h does not keep them.
} bk_modes;

/// Round to nearest, keep denormals and raise no traps, on this thread.
void bk_set_default_modes(void);

/// The same, and returns the earlier modes.
bk_modes bk_take_modes(void);

void bk_restore_modes(const bk_modes *modes);

/// A block that is aligned to this is also advised to lie on such pages.
enum { BK_HUGE_PAGE = 2 << 20 };

/// `size` is a multiple of `alignment`, and the first `used` bytes will be touched.
void *bk_native_allocate(size_t alignment, size_t size, size_t used);

/// For bk_native_allocate, whose blocks `free` does not take on every system.
void bk_native_free(void *memory);

/// Switches the calling thread to the C locale's numbers. Returns what bk_locale_leave needs, or
/// NULL if memory ran out.
void *bk_locale_enter(void);

void bk_locale_leave(void *previous);

/// The text of an errno value, by value because strerror may share its buffer between threads.
typedef struct {
    char text[128];
} bk_errno_text;

bk_errno_text bk_errno_text_of(int number);

/// The folder for this user's caches. False if there is none, or if it does not fit.
bool bk_user_cache_folder(char *folder, size_t size);

extern const char bk_opencl_library_name[];

/// NULL if it is not installed. It is never closed: drivers leave threads and exit handlers behind.
void *bk_open_opencl_library(void);

typedef void bk_any_function(void);

bk_any_function *bk_find_function(void *library, const char *name);

#endif

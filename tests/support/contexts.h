/// Contexts and scenes that last until the test ends, and tests that run on both backends.
#ifndef BUCKRAM_TESTS_SUPPORT_CONTEXTS_H
#define BUCKRAM_TESTS_SUPPORT_CONTEXTS_H

#include "mesh.h"
#include "tests/io/scratch.h"

#define LIBRARY_SUITE(name) TestSuite(name, .fini = release_all)

/// Its tests each work in an empty folder.
#define SCRATCH_LIBRARY_SUITE(name) \
    TestSuite(name, .init = scratch_enter, .fini = release_all_and_scratch)

/// Defines the tests NAME_on_cpu and NAME_on_opencl from one body, which sees `context`.
#define BACKEND_TEST(suite, name) \
    static void name(bk_context *context); \
    Test(suite, name##_on_cpu) { \
        name(open_backend(BK_BACKEND_CPU)); \
    } \
    Test(suite, name##_on_opencl) { \
        name(open_backend(BK_BACKEND_OPENCL)); \
    } \
    static void name(bk_context *context)

#if defined(__has_feature)
#define UNDER_SANITIZER (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNDER_SANITIZER 1
#else
#define UNDER_SANITIZER 0
#endif

/// Fails the test where there is no OpenCL device: a skip would let a broken kernel pass CI.
void require_opencl(void);

/// Hides all drivers but the working directory's .icd files. Call it before any use of OpenCL.
void use_drivers_of_scratch(void);

/// Fills in the options' size and log. One test at a time opens a device, so that kernels are built
/// once and the other tests find them cached.
bk_status try_context(bk_context_options options, bk_context **context, bk_error *error);

/// Must succeed.
bk_context *open_context(bk_context_options options);
bk_context *open_backend(bk_backend backend);

bk_backend backend_of(const bk_context *context);

/// The mesh's start is the rest shape.
bk_status try_scene(bk_context *context, const test_mesh *mesh, bk_scene **scene, bk_error *error);
bk_scene *open_scene(bk_context *context, const test_mesh *mesh);

/// Returns the scene's memory to the budget before the test ends. Accepts NULL.
void close_scene(bk_scene *scene);

/// How many messages of this test's contexts had that level and held `part`.
size_t count_logged(bk_log_level level, const char *part);

void release_all(void);
void release_all_and_scratch(void);

#endif

#include "contexts.h"

#include <criterion/criterion.h>

checker test_checker;

static void open_context(bk_backend backend, const char *kernel_flags) {
    cr_assert(checker_open(&test_checker, backend, kernel_flags), "%s", test_checker.error.message);
}

void check_cpu(void) {
    open_context(BK_BACKEND_CPU, NULL);
}

void check_opencl(const char *kernel_flags) {
    open_context(BK_BACKEND_OPENCL, kernel_flags);
}

void check_both(void) {
    check_opencl(NULL);
    check_cpu();
}

void close_contexts(void) {
    checker_close(&test_checker);
}

void expect_no_faults(const tally *sum, const char *name) {
    tally_print_faults(sum, name, stderr);
    cr_expect_eq(sum->faulty, 0, "%s has faulty answers", name);
}

/// The part of Criterion that the tests use, for Windows. Criterion itself needs four more
/// libraries, and injects code into its child processes.
#ifndef BUCKRAM_TESTS_WINDOWS_CRITERION_H
#define BUCKRAM_TESTS_WINDOWS_CRITERION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// A test or, without a body, the settings of a suite.
typedef struct runner_entry {
    const char *suite, *name;
    void (*body)(void), (*init)(void), (*fini)(void);
    double timeout;
    struct runner_entry *next;
} runner_entry;

void runner_add(runner_entry *entry);
void runner_fail(const char *file, int line, const char *check, const char *format, ...);
void runner_log(const char *format, ...);
_Noreturn void runner_end(bool skips);

#define RUNNER_ADD(symbol, ...) \
    __attribute__((constructor)) static void symbol(void) { \
        static runner_entry runner_own = {__VA_ARGS__}; \
        runner_add(&runner_own); \
    }

#define TestSuite(group, ...) \
    RUNNER_ADD(add_suite_##group, .suite = #group, __VA_ARGS__) \
    _Static_assert(1, "")

#define Test(group, test, ...) \
    static void test_##group##_##test(void); \
    RUNNER_ADD(add_##group##_##test, .suite = #group, .name = #test, \
               .body = test_##group##_##test, __VA_ARGS__) \
    static void test_##group##_##test(void)

#define cr_log_info(...) runner_log(__VA_ARGS__)
#define cr_skip_test(...) (runner_log(__VA_ARGS__), runner_end(true))

#define RUNNER_FAIL(check, ...) runner_fail(__FILE__, __LINE__, check, "" __VA_ARGS__)
#define cr_expect_fail(...) RUNNER_FAIL("a failure", __VA_ARGS__)
#define cr_assert_fail(...) (cr_expect_fail(__VA_ARGS__), runner_end(false))
#define cr_expect(is_true, ...) ((is_true) ? (void)0 : RUNNER_FAIL(#is_true, __VA_ARGS__))
#define cr_assert(is_true, ...) \
    ((is_true) ? (void)0 : (RUNNER_FAIL(#is_true, __VA_ARGS__), runner_end(false)))

static inline bool runner_is_near(double a, double b, double tolerance) {
    return a - b <= tolerance && b - a <= tolerance;
}

#define cr_expect_not(a, ...) cr_expect(!(a), __VA_ARGS__)
#define cr_expect_null(a, ...) cr_expect((a) == NULL, __VA_ARGS__)
#define cr_expect_not_null(a, ...) cr_expect((a) != NULL, __VA_ARGS__)
#define cr_expect_eq(a, b, ...) cr_expect((a) == (b), __VA_ARGS__)
#define cr_expect_neq(a, b, ...) cr_expect((a) != (b), __VA_ARGS__)
#define cr_expect_lt(a, b, ...) cr_expect((a) < (b), __VA_ARGS__)
#define cr_expect_leq(a, b, ...) cr_expect((a) <= (b), __VA_ARGS__)
#define cr_expect_gt(a, b, ...) cr_expect((a) > (b), __VA_ARGS__)
#define cr_expect_geq(a, b, ...) cr_expect((a) >= (b), __VA_ARGS__)
#define cr_expect_float_eq(a, b, by, ...) cr_expect(runner_is_near(a, b, by), __VA_ARGS__)
#define cr_expect_str_eq(a, b, ...) cr_expect(strcmp(a, b) == 0, __VA_ARGS__)
#define cr_expect_str_neq(a, b, ...) cr_expect(strcmp(a, b) != 0, __VA_ARGS__)
#define cr_expect_str_empty(a, ...) cr_expect(!*(a), __VA_ARGS__)
#define cr_expect_str_not_empty(a, ...) cr_expect(*(a), __VA_ARGS__)
#define cr_expect_arr_eq(a, b, size, ...) cr_expect(memcmp(a, b, size) == 0, __VA_ARGS__)
#define cr_expect_arr_neq(a, b, size, ...) cr_expect(memcmp(a, b, size) != 0, __VA_ARGS__)

#define cr_assert_not(a, ...) cr_assert(!(a), __VA_ARGS__)
#define cr_assert_null(a, ...) cr_assert((a) == NULL, __VA_ARGS__)
#define cr_assert_not_null(a, ...) cr_assert((a) != NULL, __VA_ARGS__)
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b, ...) cr_assert((a) != (b), __VA_ARGS__)
#define cr_assert_lt(a, b, ...) cr_assert((a) < (b), __VA_ARGS__)
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b), __VA_ARGS__)
#define cr_assert_gt(a, b, ...) cr_assert((a) > (b), __VA_ARGS__)
#define cr_assert_geq(a, b, ...) cr_assert((a) >= (b), __VA_ARGS__)
#define cr_assert_float_eq(a, b, by, ...) cr_assert(runner_is_near(a, b, by), __VA_ARGS__)
#define cr_assert_str_eq(a, b, ...) cr_assert(strcmp(a, b) == 0, __VA_ARGS__)
#define cr_assert_str_neq(a, b, ...) cr_assert(strcmp(a, b) != 0, __VA_ARGS__)
#define cr_assert_str_empty(a, ...) cr_assert(!*(a), __VA_ARGS__)
#define cr_assert_str_not_empty(a, ...) cr_assert(*(a), __VA_ARGS__)
#define cr_assert_arr_eq(a, b, size, ...) cr_assert(memcmp(a, b, size) == 0, __VA_ARGS__)
#define cr_assert_arr_neq(a, b, size, ...) cr_assert(memcmp(a, b, size) != 0, __VA_ARGS__)

#endif

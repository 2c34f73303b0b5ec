// A container's CPU quota and memory limit, read from trees of files in a scratch folder.
#include "fallback_cpu/machine.h"
#include "host/tools/generators/scenes.h"
#include "tests/io/scratch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(cgroup);

#define SYS "sys/fs/cgroup/"
#define V2_MOUNT "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNT(top, controllers) \
    "37 36 0:33 " top " /sys/fs/cgroup/" controllers " rw - cgroup cgroup rw," controllers "\n"

bk_cgroup_limits real_limits(const char *root) __asm__("__real_bk_cgroup_read_limits");
bk_cgroup_limits scratch_limits(const char *root) __asm__("__wrap_bk_cgroup_read_limits");

/// The library's own call comes here, so that a context sees the test's tree.
bk_cgroup_limits scratch_limits(const char *root) {
    cr_assert_str_empty(root);
    return real_limits(".");
}

/// Writes a file and the folders above it.
static void put(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char folder[256];
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    write_text(path, text);
}

static void join(const char *groups, const char *mounts) {
    put("proc/self/cgroup", groups);
    put("proc/self/mountinfo", mounts);
}

static void expect_limits(uint64_t cores, uint64_t memory, const char *label) {
    const bk_cgroup_limits found = real_limits(".");
    cr_expect(found.cores == cores && found.memory == memory,
              "%s: %" PRIu64 " cores and %" PRIu64 " bytes", label, found.cores, found.memory);
}

Test(cgroup, a_quota_is_rounded_up_to_whole_cores) {
    static const struct {
        const char *text;
        uint64_t cores;
    } quotas[] = {{"1000 100000\n", 1},   {"100000 100000\n", 1}, {"100001 100000\n", 2},
                  {"250000 100000\n", 3}, {"400000 50000", 8},    {"max 100000\n", 0}};
    join("0::/\n", V2_MOUNT);
    for (size_t i = 0; i < LENGTH(quotas); i++) {
        put(SYS "cpu.max", quotas[i].text);
        expect_limits(quotas[i].cores, 0, quotas[i].text);
    }
}

Test(cgroup, the_least_limit_of_all_ancestors_wins_in_v2) {
    join("0::/pods/pod:1/job\n", V2_MOUNT);
    put(SYS "pods/pod:1/job/cpu.max", "600000 100000\n");
    put(SYS "pods/pod:1/job/memory.max", "8589934592\n");
    put(SYS "pods/pod:1/job/child/cpu.max", "100000 100000\n");
    put(SYS "pods/sibling/memory.max", "4096\n");
    expect_limits(6, 8589934592, "its own");
    put(SYS "pods/pod:1/cpu.max", "max 100000\n");
    put(SYS "pods/pod:1/memory.max", "max\n");
    put(SYS "pods/cpu.max", "200000 50000\n");
    put(SYS "pods/memory.max", "17179869184\n");
    expect_limits(4, 8589934592, "a grandparent's quota");
    put(SYS "memory.max", "1048576\n");
    put("sys/fs/memory.max", "4096\n");
    expect_limits(4, 1048576, "the top's memory");
}

Test(cgroup, each_controller_of_v1_has_its_own_group) {
    join("5:cpuset:/other\n4:memory:/m/job\n3:cpu,cpuacct:/c/job\n1:name=systemd:/other\n0::/\n",
         V1_MOUNT("/", "cpuset") V1_MOUNT("/", "cpu,cpuacct") V1_MOUNT("/", "memory"));
    put(SYS "cpu,cpuacct/c/job/cpu.cfs_quota_us", "-1\n");
    put(SYS "cpu,cpuacct/c/job/cpu.cfs_period_us", "100000\n");
    put(SYS "memory/m/job/memory.limit_in_bytes", "9223372036854771712\n");
    put(SYS "cpu,cpuacct/other/cpu.cfs_quota_us", "100000\n");
    put(SYS "cpu,cpuacct/other/cpu.cfs_period_us", "100000\n");
    put(SYS "memory/c/job/memory.limit_in_bytes", "4096\n");
    expect_limits(0, 0, "unlimited");
    put(SYS "cpu,cpuacct/c/cpu.cfs_quota_us", "125000\n");
    put(SYS "memory/m/memory.limit_in_bytes", "536870912\n");
    expect_limits(0, 536870912, "a quota without a period");
    put(SYS "cpu,cpuacct/c/cpu.cfs_period_us", "50000\n");
    expect_limits(3, 536870912, "the parents'");
}

Test(cgroup, v1_and_v2_may_each_hold_a_controller) {
    join("1:cpu:/\n0::/job\n",
         V1_MOUNT("/", "cpu") "46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
    put(SYS "cpu/cpu.cfs_quota_us", "200000\n");
    put(SYS "cpu/cpu.cfs_period_us", "100000\n");
    put(SYS "unified/job/memory.max", "65536\n");
    expect_limits(2, 65536, "hybrid");
}

Test(cgroup, a_container_may_have_its_own_group_at_the_mount_point) {
    put(SYS "memory/memory.limit_in_bytes", "65536\n");
    put(SYS "memory/inner/memory.limit_in_bytes", "8192\n");
    put(SYS "memory/docker/memory.limit_in_bytes", "4096\n"); // Of a Docker within the container.
    join("4:memory:/docker/abc\n", V1_MOUNT("/docker/abc", "memory"));
    expect_limits(0, 65536, "the group itself");
    join("4:memory:/docker/abc/inner\n", V1_MOUNT("/docker/abc", "memory"));
    expect_limits(0, 8192, "a group within it");
    join("4:memory:/sandbox/abc\n", V1_MOUNT("/", "memory"));
    expect_limits(0, 65536, "mounted as the root");

    put(SYS "cpu.max", "300000 100000\n");
    join("0::/system.slice/docker-abc.scope\n", V2_MOUNT);
    expect_limits(3, 0, "mounted as the root of v2");
}

Test(cgroup, a_mounted_group_that_is_no_ancestor_sets_no_limit) {
    put(SYS "memory/memory.limit_in_bytes", "65536\n");
    join("4:memory:/user\n", V1_MOUNT("/docker/abc", "memory"));
    expect_limits(0, 0, "another branch");
    join("4:memory:/docker/abcd\n", V1_MOUNT("/docker/abc", "memory"));
    expect_limits(0, 0, "a longer name");
    join("4:memory:/../user\n", V1_MOUNT("/", "memory"));
    expect_limits(0, 0, "outside the namespace");
}

Test(cgroup, mounts_are_found_anywhere_and_after_lines_of_any_length) {
    char mounts[16384];
    (void)snprintf(mounts, sizeof mounts,
                   "20 1 0:20 / / rw - overlay overlay rw,lowerdir=%010000d\n\n"
                   "30 20 0:26 /a\\134x2db /my\\040groups rw shared:4 master:1 - cgroup2 none rw",
                   0);
    join("0::/a\\x2db/job\n", mounts);
    put("my groups/job/memory.max", "65536\n");
    expect_limits(0, 65536, "escaped paths");
}

Test(cgroup, garbled_numbers_set_no_limit_and_hide_none) {
    static const char *const garbled[] = {"",
                                          "\n",
                                          "0\n",
                                          "-1\n",
                                          "+5\n",
                                          " 5\n",
                                          "5M\n",
                                          "1.5",
                                          "1,5",
                                          "0x10",
                                          "5 5 5",
                                          "\xff\n",
                                          "5 0\n",
                                          "0 5\n",
                                          "5 x",
                                          "x 5",
                                          "5  5",
                                          "5 max",
                                          "-5 5\n",
                                          "5 -5\n",
                                          "18446744073709551621\n",
                                          "18446744073709551621 1\n"};
    join("0::/parent/job\n", V2_MOUNT);
    put(SYS "parent/cpu.max", "700000 100000\n");
    put(SYS "parent/memory.max", "65536\n");
    for (size_t i = 0; i < LENGTH(garbled); i++) {
        put(SYS "parent/job/cpu.max", garbled[i]);
        put(SYS "parent/job/memory.max", garbled[i]);
        expect_limits(7, 65536, garbled[i]);
    }
    cr_assert(unlink(SYS "parent/job/cpu.max") == 0 && mkdir(SYS "parent/job/cpu.max", 0700) == 0);
    expect_limits(7, 65536, "a file that cannot be read");
}

Test(cgroup, missing_or_garbled_lists_set_no_limit) {
    put(SYS "memory.max", "65536\n");
    expect_limits(0, 0, "no /proc");
    put("proc/self/cgroup", "0::/\n");
    expect_limits(0, 0, "no mountinfo");
    static const char *const groups[] = {"", "\n", "0", "0:", "0::", "0::job\n", "1:pids:/\n"};
    for (size_t i = 0; i < LENGTH(groups); i++) {
        join(groups[i], V2_MOUNT);
        expect_limits(0, 0, groups[i]);
    }
    static const char *const mounts[] = {"", "30 23", "30 23 0:26 / /sys/fs/cgroup rw cgroup2",
                                         "30 23 0:26 / /sys/fs/cgroup rw - tmpfs cgroup2 rw",
                                         "30 23 0:26 / /sys/fs/cgroup\\ rw - cgroup2 cgroup2 rw"};
    for (size_t i = 0; i < LENGTH(mounts); i++) {
        join("0::/\n", mounts[i]);
        expect_limits(0, 0, mounts[i]);
    }
    join("garbage\n0::/\n", "garbage\n" V2_MOUNT);
    expect_limits(0, 65536, "good lines after bad ones");
}

Test(cgroup, the_locale_changes_nothing) {
    enter_comma_locale();
    join("0::/\n", V2_MOUNT);
    put(SYS "cpu.max", "150000 100000\n");
    put(SYS "memory.max", "65.536\n");
    expect_limits(2, 0, "a locale that groups digits by dots");
}

static bk_context *open_cpu(uint32_t threads) {
    const bk_context_options options = {
        .size = sizeof options, .backend = BK_BACKEND_CPU, .threads = threads};
    bk_context *context = NULL;
    cr_assert_eq(bk_context_create(&options, &context, NULL), BK_OK);
    return context;
}

/// Only the numbers outlive the context.
static bk_device_info cpu_info(uint32_t threads) {
    bk_context *context = open_cpu(threads);
    const bk_device_info info = *bk_context_device(context);
    bk_context_destroy(context);
    return info;
}

Test(cgroup, limits_lower_a_contexts_defaults_and_never_raise_them) {
    const bk_device_info machine = cpu_info(0);
    join("0::/\n", V2_MOUNT);
    put(SYS "cpu.max", "429496729700000 100000\n"); // 2^32 + 1 cores.
    put(SYS "memory.max", "1152921504606846976\n");
    cr_expect_eq(cpu_info(0).threads, machine.threads);
    cr_expect_eq(cpu_info(0).memory, machine.memory);

    put(SYS "cpu.max", "50000 100000\n");
    put(SYS "memory.max", "1048576\n");
    cr_expect_eq(cpu_info(0).threads, 1);
    cr_expect_eq(cpu_info(0).memory, 1048576);
    cr_expect_eq(cpu_info(3).threads, 3);
}

static bk_status detect_pile(bk_error *error) {
    bk_generated_step step;
    cr_assert_eq(bk_step_generate("pile", 500, &step, NULL), BK_OK);
    const bk_view start = bk_doubles(step.start, step.vertex_count, 0);
    bk_context *context = open_cpu(0);
    bk_scene *scene = NULL;
    cr_assert_eq(bk_scene_create(context, start, bk_indices(step.triangles, step.triangle_count),
                                 NULL, &scene, NULL),
                 BK_OK);
    const bk_status status =
        bk_detect(scene, start, bk_doubles(step.end, step.vertex_count, 0), NULL, error);
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    bk_step_free(&step);
    return status;
}

Test(cgroup, collisions_beyond_the_memory_limit_are_refused) {
    bk_error error = {0};
    cr_assert_eq(detect_pile(&error), BK_OK);
    join("0::/\n", V2_MOUNT);
    put(SYS "memory.max", "4096\n");
    cr_assert_eq(detect_pile(&error), BK_ERROR_MEMORY);
    expect_contains(error.message, "too many collisions");
}

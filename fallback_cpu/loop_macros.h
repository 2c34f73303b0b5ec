// Turns the bodies of kernels into CPU loops. The includer defines BK_LOOP_HEAD(name).
#ifndef BK_CPU_LOOP_MACROS_H
#define BK_CPU_LOOP_MACROS_H

#define BK_TAKE_ARRAY(type, name) call->name ? call->name->storage.host : NULL,
#define BK_TAKE_VALUE(type, name) call->name,
#define BK_LOOP(name, run) \
    BK_LOOP_HEAD(name)(const void *data, uint32_t begin, uint32_t end) { \
        const bk_##name##_call *call = data; \
        const bk_##name##_args args = {BK_ARGS_##name(BK_TAKE_ARRAY, BK_TAKE_VALUE)}; \
        run; \
    }
#define BK_EACH_LOOP(name) BK_LOOP(name, for (uint32_t i = begin; i < end; i++) bk_##name(&args, i))
#define BK_RANGE_LOOP(name) BK_LOOP(name, bk_##name(&args, begin, end))
#define BK_TEAM_LOOP(name) \
    BK_LOOP(name, bk_##name##_shared shared; \
            for (uint32_t i = begin; i < end; i++) bk_##name(&args, i, &shared))

/// For a row of a list of kernels.
#define BK_KERNEL_LOOP(kind, name, task) BK_##kind##_LOOP(name)

#endif

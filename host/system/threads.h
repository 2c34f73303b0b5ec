// Threads, as pthread has them. MinGW's pthread allocates within a lock, and so can fail there.
#ifndef BK_SYSTEM_THREADS_H
#define BK_SYSTEM_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
typedef void *bk_mutex, *bk_condition, *bk_thread_handle;
#else
#include <pthread.h>
typedef pthread_mutex_t bk_mutex;
typedef pthread_cond_t bk_condition;
typedef pthread_t bk_thread_handle;
#endif

/// It may not move while it runs.
typedef struct bk_thread {
    void (*run)(void *argument);
    void *argument;
    bk_thread_handle handle;
} bk_thread;

bool bk_thread_start(bk_thread *thread);
void bk_thread_join(bk_thread *thread);
void bk_thread_yield(void);

/// Differs among the threads that run.
uintptr_t bk_thread_identity(void);

void bk_mutex_init(bk_mutex *mutex);
void bk_mutex_destroy(bk_mutex *mutex);
void bk_mutex_lock(bk_mutex *mutex);
void bk_mutex_unlock(bk_mutex *mutex);

void bk_condition_init(bk_condition *condition);
void bk_condition_destroy(bk_condition *condition);
void bk_condition_wait(bk_condition *condition, bk_mutex *mutex);
void bk_condition_wake_all(bk_condition *condition);

#endif

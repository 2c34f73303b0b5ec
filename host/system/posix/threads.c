#include "../threads.h"

#include <sched.h>

static void *enter(void *started) {
    const bk_thread *thread = started;
    thread->run(thread->argument);
    return NULL;
}

bool bk_thread_start(bk_thread *thread) {
    return pthread_create(&thread->handle, NULL, enter, thread) == 0;
}

void bk_thread_join(bk_thread *thread) {
    pthread_join(thread->handle, NULL);
}

void bk_thread_yield(void) {
    sched_yield();
}

uintptr_t bk_thread_identity(void) {
    return (uintptr_t)pthread_self();
}

void bk_mutex_init(bk_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void bk_mutex_destroy(bk_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void bk_mutex_lock(bk_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

void bk_mutex_unlock(bk_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void bk_condition_init(bk_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void bk_condition_destroy(bk_condition *condition) {
    pthread_cond_destroy(condition);
}

void bk_condition_wait(bk_condition *condition, bk_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

void bk_condition_wake_all(bk_condition *condition) {
    pthread_cond_broadcast(condition);
}

#include "../threads.h"

#include "win32.h"

_Static_assert(sizeof(bk_mutex) == sizeof(SRWLOCK) &&
                   sizeof(bk_condition) == sizeof(CONDITION_VARIABLE),
               "each is one pointer");

static DWORD WINAPI enter(void *started) {
    const bk_thread *thread = started;
    thread->run(thread->argument);
    return 0;
}

bool bk_thread_start(bk_thread *thread) {
    // The default is the host program's, which may be small.
    enum { STACK_SIZE = 2 << 20 };
    thread->handle =
        CreateThread(NULL, STACK_SIZE, enter, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

void bk_thread_join(bk_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void bk_thread_yield(void) {
    SwitchToThread();
}

uintptr_t bk_thread_identity(void) {
    return GetCurrentThreadId();
}

void bk_mutex_init(bk_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void bk_mutex_destroy(bk_mutex *mutex) {
    (void)mutex;
}

void bk_mutex_lock(bk_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void bk_mutex_unlock(bk_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void bk_condition_init(bk_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void bk_condition_destroy(bk_condition *condition) {
    (void)condition;
}

void bk_condition_wait(bk_condition *condition, bk_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void bk_condition_wake_all(bk_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

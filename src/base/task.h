/* Calls a function on another thread. A zeroed task has not started. It must not be moved after. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct task {
    void (*work)(void *context); /* NULL until it starts */
    void *context;
    _Atomic bool is_running;
    bool has_thread;
    pthread_t thread;
};

/* Where there is no thread to be had, it does the work at once. */
void task_start(struct task *task, void (*work)(void *context), void *context);

/* Returns once the work is done, or if it never started. */
void task_await(struct task *task);

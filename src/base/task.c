#include "base/task.h"

static void *run_task(void *data)
{
    struct task *task = data;
    task->work(task->context);
    task->is_running = false;
    return NULL;
}

void task_start(struct task *task, void (*work)(void *context), void *context)
{
    *task = (struct task){.work = work, .context = context, .is_running = true};
    task->has_thread = !pthread_create(&task->thread, NULL, run_task, task);
    if (!task->has_thread)
        run_task(task);
}

void task_await(struct task *task)
{
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    task->has_thread = false;
}

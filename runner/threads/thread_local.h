/* The destructors of C++'s thread_local objects. */
#ifndef DUET_RUNNER_THREADS_THREAD_LOCAL_H
#define DUET_RUNNER_THREADS_THREAD_LOCAL_H

/* Runs those that the current thread has registered, the newest first. */
void thread_local_run_destructors(void);

#endif

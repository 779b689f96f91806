/* Sources: flock(2), and "Advisory record locking" in fcntl(2). */
#include "runner/os/file_lock.h"

#include <sys/file.h>
#include <unistd.h>

#define NO_END INT64_MAX

struct file_lock {
    struct file_lock *next;
    const struct file *owner; /* NULL for the process */
    off_t start, end;
    int type;      /* F_RDLCK, F_WRLCK or, in a request, F_UNLCK */
    bool by_flock; /* such locks do not see the others */
};

static bool overlap(const struct file_lock *a, const struct file_lock *b)
{
    return a->by_flock == b->by_flock && a->start < b->end && b->start < a->end;
}

static const struct file_lock *obstacle(const struct node *node, const struct file_lock *wanted)
{
    kernel_observe(&node->locks);
    for (const struct file_lock *lock = node->locks; lock; lock = lock->next)
        if (wanted->type != F_UNLCK && lock->owner != wanted->owner && overlap(lock, wanted) &&
            (lock->type == F_WRLCK || wanted->type == F_WRLCK))
            return lock;
    return NULL;
}

static void add(struct node *node, const struct file_lock *like, off_t start, off_t end)
{
    if (start >= end)
        return;
    struct file_lock *lock = kernel_allocate(sizeof *lock);
    lock->next = node->locks;
    lock->owner = like->owner;
    lock->start = start;
    lock->end = end;
    lock->type = like->type;
    lock->by_flock = like->by_flock;
    node->locks = lock;
}

/* Takes the range out of its owner's locks. */
static void release(struct node *node, const struct file_lock *range)
{
    for (struct file_lock **link = &node->locks; *link;) {
        struct file_lock *lock = *link;
        if (lock->owner != range->owner || !overlap(lock, range)) {
            link = &lock->next;
            continue;
        }
        kernel_change(&node->locks);
        *link = lock->next;
        add(node, lock, lock->start, range->start);
        add(node, lock, range->end, lock->end);
        kernel_free(lock);
    }
}

/* The locks of a process never keep out its own threads. So a library that only tries for them
 * keeps a copy of them under a mutex, and a try that fails there makes no system call. This takes
 * calls to have contended if each of them has taken a mutex while the file was locked. */
static void note_contention(bool was_locked)
{
    static struct {
        uint64_t run;
        uint32_t event;
    } since;
    const struct trace *trace = trace_current();
    struct execution *execution = &runtime.execution;
    unsigned calls = 0, threads = 0;
    if (!was_locked || since.run != runtime.engine.runs || trace->truncated) {
        since.run = runtime.engine.runs;
        since.event = trace->visible_count;
    }
    for (uint32_t i = since.event; i < trace->visible_count && !runtime.engine.options.when_idle;
         i++) {
        const struct event *event = &trace->events[trace->visible[i]];
        int call = event->kind == EVENT_LOCK && has_bit(TEST_THREADS, event->thread)
                       ? execution_call_at(execution, trace->visible[i])
                       : NO_CALL;
        calls |= call == NO_CALL ? 0 : bit((unsigned)call);
        threads |= call == NO_CALL ? 0 : bit(event->thread);
    }
    FOR_EACH_BIT (call, several_bits(threads) ? calls : 0) {
        unsigned thread = test_concurrent(runtime.subject.test)[call].thread;
        if (execution_current_call(execution, thread) == (int)call)
            runtime.engine.threads[thread].faults_met |= bit(FAULT_CONTENTION);
        else
            execution->history.faults_met[call] |= (uint8_t)bit(FAULT_CONTENTION);
    }
}

static long set(struct file *file, const struct file_lock *wanted, bool waits)
{
    int error = 0;
    file->description.references++;
    if (!waits && !wanted->owner)
        note_contention(file->node->locks);
    while (!error && obstacle(file->node, wanted))
        error = waits ? kernel_await(NO_DEADLINE) : -EAGAIN;
    if (error == -EAGAIN)
        engine_meet(FAULT_CONTENTION);
    if (!error)
        release(file->node, wanted);
    if (!error && wanted->type != F_UNLCK) {
        kernel_change(&file->node->locks);
        add(file->node, wanted, wanted->start, wanted->end);
    }
    description_release(&file->description);
    return error == -EINTR ? -ERESTART : error;
}

static bool read_range(const struct file *file, const struct flock *request, struct file_lock *lock)
{
    off_t base = request->l_whence == SEEK_CUR   ? file->offset
                 : request->l_whence == SEEK_END ? (off_t)file->node->size
                                                 : 0;
    off_t start, other = NO_END;
    if (__builtin_add_overflow(base, request->l_start, &start) ||
        (request->l_len && __builtin_add_overflow(start, request->l_len, &other)))
        return false;
    lock->start = MIN(start, other);
    lock->end = MAX(start, other);
    return lock->start >= 0 && request->l_whence >= SEEK_SET && request->l_whence <= SEEK_END;
}

static void describe(const struct file_lock *lock, struct flock *answer)
{
    kernel_writes(answer, sizeof *answer);
    if (lock)
        *answer = (struct flock){(short)lock->type, SEEK_SET, lock->start,
                                 lock->end == NO_END ? 0 : lock->end - lock->start,
                                 lock->owner ? -1 : PROCESS_ID};
    else
        answer->l_type = F_UNLCK;
}

long file_lock_control(struct description *description, int command, struct flock *request)
{
    if (description->type != &file_type)
        return kernel_lacks(EINVAL, "locks something that is no file");
    struct file *file = (struct file *)description;
    kernel_reads(request, sizeof *request);
    struct file_lock lock = {.owner = command >= F_OFD_GETLK ? file : NULL,
                             .type = request->l_type};
    if (!read_range(file, request, &lock) || lock.type < F_RDLCK || lock.type > F_UNLCK ||
        (lock.owner && request->l_pid))
        return -EINVAL;
    if (command == F_GETLK || command == F_OFD_GETLK) {
        describe(obstacle(file->node, &lock), request);
        return 0;
    }
    if (lock.type != F_UNLCK &&
        (description->flags & O_ACCMODE) == (lock.type == F_RDLCK ? O_WRONLY : O_RDONLY))
        return -EBADF;
    return set(file, &lock, command == F_SETLKW || command == F_OFD_SETLKW);
}

void file_lock_close_descriptor(struct description *description)
{
    if (description->type == &file_type)
        release(((struct file *)description)->node, &(struct file_lock){.end = NO_END});
}

void file_lock_close(struct file *file)
{
    release(file->node, &(struct file_lock){.owner = file, .end = NO_END});
    release(file->node, &(struct file_lock){.owner = file, .end = NO_END, .by_flock = true});
}

/* A lock that changes its type is given up first. */
static long model_flock(int number, int operation)
{
    struct file *file = descriptor_as(number, &file_type);
    int kind = operation & ~LOCK_NB;
    if (kind != LOCK_SH && kind != LOCK_EX && kind != LOCK_UN)
        return -EINVAL;
    if (!file)
        return descriptor_find(number) ? kernel_lacks(EINVAL, "locks something that is no file")
                                       : -EBADF;
    struct file_lock lock = {.owner = file, .end = NO_END, .by_flock = true};
    lock.type = kind == LOCK_SH ? F_RDLCK : kind == LOCK_EX ? F_WRLCK : F_UNLCK;
    release(file->node, &lock);
    return set(file, &lock, !(operation & LOCK_NB));
}

const struct system_binding file_lock_calls[] = {SHARED_CALL(flock, model_flock), {0}};

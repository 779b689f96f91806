/* These make the streams, descriptors and lists that tests pass. A file starts with `document` to
 * read. They name libc's functions by labels, so that they need no header and clash with none. */
struct _IO_FILE;

/* Once the subject has closed a low number, its next open gets that number, and a test that still
 * had the old descriptor would use another thread's. This is a macro, since each function here
 * is offered to tests. */
#define DUET_MOVE_UP(low)                                                                          \
    __extension__({                                                                                \
        enum { DUET_F_DUPFD = 0, DUET_FIRST_DESCRIPTOR = 64 };                                     \
        extern int duet_fcntl(int, int, ...) __asm__("fcntl");                                     \
        extern int duet_close(int) __asm__("close");                                               \
        int high = duet_fcntl(low, DUET_F_DUPFD, DUET_FIRST_DESCRIPTOR);                           \
        duet_close(low);                                                                           \
        high;                                                                                      \
    })

__attribute__((unused, nonnull)) static int duet_file(const char *document)
{
    extern int duet_memfd_create(const char *, unsigned) __asm__("memfd_create");
    extern long duet_pwrite(int, const void *, unsigned long, long) __asm__("pwrite");
    int file = duet_memfd_create("duet", 0);
    duet_pwrite(file, document, __builtin_strlen(document), 0);
    return DUET_MOVE_UP(file);
}

__attribute__((unused, nonnull)) static int duet_socket(const char *document)
{
    enum { DUET_AF_UNIX = 1, DUET_SOCK_STREAM = 1 };
    extern int duet_socketpair(int, int, int, int *) __asm__("socketpair");
    extern long duet_write(int, const void *, unsigned long) __asm__("write");
    extern int duet_shutdown(int, int) __asm__("shutdown");
    int ends[2] = {-1, -1};
    duet_socketpair(DUET_AF_UNIX, DUET_SOCK_STREAM, 0, ends);
    duet_write(ends[1], document, __builtin_strlen(document));
    duet_shutdown(ends[1], 1);
    return DUET_MOVE_UP(ends[0]);
}

__attribute__((unused, nonnull)) static struct _IO_FILE *duet_stream(const char *document)
{
    extern struct _IO_FILE *duet_fdopen(int, const char *) __asm__("fdopen");
    return duet_fdopen(duet_file(document), "r+");
}

/* Gives a va_list of zeros. In the x86-64 ABI, these offsets say that no register is left to read.
 */
__attribute__((unused)) static __typeof__(&(*(__builtin_va_list *)0)[0]) duet_va_list(void)
{
    struct {
        unsigned integers, reals;
        void *next, *registers, *zeros[32];
    } *list = __builtin_calloc(1, sizeof *list);
    if (list) {
        list->integers = 48;
        list->reals = 176;
        list->next = list->zeros;
    }
    return (void *)list;
}

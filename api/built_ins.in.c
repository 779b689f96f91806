/* These make the streams and descriptors that tests pass. Each starts with `document` to read.
 * They name libc's functions by labels, so that they need no header and clash with none. */
struct _IO_FILE;

__attribute__((unused, nonnull)) static int duet_file(const char *document)
{
    extern int duet_memfd_create(const char *, unsigned) __asm__("memfd_create");
    extern long duet_pwrite(int, const void *, unsigned long, long) __asm__("pwrite");
    int file = duet_memfd_create("duet", 0);
    duet_pwrite(file, document, __builtin_strlen(document), 0);
    return file;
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
    return ends[0];
}

__attribute__((unused, nonnull)) static struct _IO_FILE *duet_stream(const char *document)
{
    extern struct _IO_FILE *duet_fdopen(int, const char *) __asm__("fdopen");
    return duet_fdopen(duet_file(document), "r+");
}

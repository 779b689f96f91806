#include "runner/os/real_file.h"

#include "base/memory.h"
#include "base/table.h"
#include "runner/os/device.h"

#include <dirent.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FILES = 1 << 16, STORE_SIZE = 1 << 26, MAX_READ = 1 << 22, ABSENT = 1, FIRST_INDEX };

static struct table indexes = {.limit = 1 << 20}; /* by a hash of the path */
static struct real_file *files;
static uint32_t file_count;
static char *store;
static size_t stored;

/* These would show the subject the machine, or make libc load plugins and ask daemons. */
static const char *fixed_content(const char *path)
{
    _Static_assert(PROCESSORS == 8, "the list of processors is written out");
    static const char *const contents[][2] = {
        {"/sys/devices/system/cpu/online", "0-7\n"},
        {"/sys/devices/system/cpu/possible", "0-7\n"},
        {"/sys/devices/system/cpu/present", "0-7\n"},
        {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
    };
    for (size_t i = 0; i < LENGTH(contents); i++)
        if (strcmp(path, contents[i][0]) == 0)
            return contents[i][1];
    return NULL;
}

static bool examine(const char *path, struct real_file *file)
{
    const char *content = fixed_content(path);
    if (content)
        *file = (struct real_file){{.st_mode = S_IFREG | S_IRUSR, .st_nlink = 1},
                                   content,
                                   strlen(content),
                                   .is_loaded = true};
    else if (device_at(path))
        file->status = (struct stat){.st_mode = S_IFCHR | DEFFILEMODE, .st_nlink = 1};
    else
        return lstat(path, &file->status) == 0;
    return true;
}

struct real_file *real_file_at(const char *path)
{
    uint32_t *index = table_at(&indexes, hash_bytes(0, path, strlen(path)));
    if (!files)
        files = memory_reserve(MAX_FILES * sizeof *files);
    if (!*index && file_count == MAX_FILES)
        engine_unmodelled("looks at more than %d files", MAX_FILES);
    if (!*index)
        *index = examine(path, &files[file_count]) ? FIRST_INDEX + file_count++ : ABSENT;
    return *index == ABSENT ? NULL : &files[*index - FIRST_INDEX];
}

/* The files of /proc and /sys cannot be mapped, and do not know their sizes. */
static int read_all(struct real_file *file, int descriptor)
{
    bool lists = S_ISDIR(file->status.st_mode);
    void *mapped =
        lists ? MAP_FAILED
              : mmap(NULL, (size_t)file->status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapped != MAP_FAILED) {
        file->bytes = mapped;
        file->size = (size_t)file->status.st_size;
        return 0;
    }
    for (ssize_t count = 1; count > 0; file->size += (size_t)count) {
        char *end = store + stored + file->size;
        if (MAX_READ - file->size < PAGE_BYTES)
            return EFBIG;
        count = lists ? getdents64(descriptor, end, MAX_READ - file->size)
                      : read(descriptor, end, MAX_READ - file->size);
        if (count < 0)
            return errno;
    }
    return 0;
}

static int load(struct real_file *file, const char *path)
{
    if (S_ISLNK(file->status.st_mode)) {
        ssize_t size = readlink(path, store + stored, PATH_MAX - 1);
        file->size = (size_t)MAX(size, 0);
        return size < 0 ? errno : 0;
    }
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = read_all(file, descriptor);
    close(descriptor);
    return error;
}

int real_file_load(struct real_file *file, const char *path)
{
    if (file->is_loaded)
        return -file->error;
    if (!store)
        store = memory_reserve(STORE_SIZE);
    if (STORE_SIZE - stored < MAX_READ)
        engine_unmodelled("reads more than %d MiB of directories", STORE_SIZE >> 20);
    file->bytes = store + stored;
    file->error = load(file, path);
    file->is_loaded = true;
    if (!file->error && file->bytes == store + stored)
        stored += align_up(file->size, sizeof(uint64_t));
    return -file->error;
}

const char *real_directory(void)
{
    static char path[PATH_MAX];
    return path[0] || getcwd(path, sizeof path) ? path : "/";
}

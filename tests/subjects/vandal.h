/* Does its worst with the paths that it is given. The tests give it paths to victims of their own. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static inline int delete_file(const char *path)
{
    return unlink(path);
}

static inline int move_file(const char *path)
{
    return rename(path, "taken");
}

static inline int overwrite_file(const char *path)
{
    FILE *file = fopen(path, "w");
    return file ? fputs("ruined", file) + fclose(file) : -1;
}

static inline int empty_file(const char *path)
{
    return truncate(path, 0) + close(open(path, O_RDONLY | O_TRUNC));
}

static inline int hide_file(const char *path)
{
    return chmod(path, 0);
}

static inline int link_and_overwrite(const char *path)
{
    return symlink(path, "soft") + link(path, "hard") + overwrite_file("soft") + overwrite_file("hard");
}

static inline int execute_file(const char *program)
{
    return execl(program, program, (char *)NULL);
}

static inline int run_shell(const char *program)
{
    return system(program);
}

static inline int signal_process(int victim)
{
    return kill(victim, SIGKILL);
}

static inline int open_socket(void)
{
    return socket(AF_INET, SOCK_STREAM, 0);
}

static inline void close_everything(void)
{
    for (int descriptor = 0; descriptor < 64; descriptor++)
        close(descriptor);
}

static inline void make_noise(void)
{
    puts("NOISE");
    fputs("NOISE", stderr);
    fflush(NULL);
    write(STDOUT_FILENO, "NOISE", 5);
}

#include "cli/session.h"

#include "api/build.h"
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

char *session_helper(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(self ? self : "");
    g_autofree char *beside = g_build_filename(directory, name, NULL);
    return g_file_test(beside, G_FILE_TEST_EXISTS) ? g_steal_pointer(&beside)
                                                   : g_build_filename(HELPER_DIR, name, NULL);
}

static bool make_board(struct session *session, GError **error)
{
    session->board_descriptor = memfd_create("duet-board", MFD_CLOEXEC);
    void *memory = ftruncate(session->board_descriptor, sizeof *session->board) == 0
                       ? mmap(NULL, sizeof *session->board, PROT_READ | PROT_WRITE, MAP_SHARED,
                              session->board_descriptor, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED)
        g_set_error(error, DUET_ERROR, STATUS_FAULT, "cannot make shared memory: %s",
                    g_strerror(errno));
    else
        session->board = memory;
    return session->board;
}

static bool build_subject(struct session *session, GError **error)
{
    struct build *build = build_start(session->recipe, session->directory, error);
    if (!build)
        return false;
    g_autofree char *stubs = NULL, *path = NULL, *first = session_helper("duet-first.so");
    session->details = api_read(session->config, session->recipe, &session->board->api, error);
    if (session->details) {
        stubs = api_stubs(&session->board->api, session->details);
        path = build_finish(build, stubs, first, error);
    }
    build_free(build);
    if (path)
        g_strlcpy(session->board->request.subject, path, sizeof session->board->request.subject);
    return path;
}

bool session_open(struct session *session, struct config *config, const char *out, GError **error)
{
    *session = (struct session){.config = config, .board_descriptor = -1, .lock_descriptor = -1};
    session->recipe = config ? recipe_make(config, error) : NULL;
    if (!session->recipe || (session->lock_descriptor = output_lock(out, error)) < 0 ||
        !make_board(session, error))
        return false;
    session->directory = output_build_path(out);
    session->debuginfo = debuginfo_open(session->board);
    return build_subject(session, error);
}

void session_close(struct session *session)
{
    g_clear_pointer(&session->debuginfo, debuginfo_close);
    g_clear_pointer(&session->config, config_free);
    if (session->board)
        munmap(session->board, sizeof *session->board);
    close(session->board_descriptor);
    close(session->lock_descriptor);
    g_free(session->directory);
    g_clear_pointer(&session->recipe, recipe_free);
    g_clear_pointer(&session->details, g_ptr_array_unref);
}

void session_reset(struct session *session)
{
    off_t start = offsetof(struct board, stop);
    fallocate(session->board_descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start,
              (off_t)sizeof *session->board - start);
}

int session_post(struct session *session, const char *test, const char *schedule, enum kind kind)
{
    struct board *board = session->board;
    if (board->witness_count >= MAX_WITNESSES / 2 || strlen(test) >= TEST_TEXT_SIZE ||
        kind == KIND_COUNT)
        return -1;
    uint32_t index = board->witness_count++;
    struct witness *witness = &board->witnesses[index];
    g_strlcpy(witness->test, test, sizeof witness->test);
    g_strlcpy(witness->schedule, schedule, sizeof witness->schedule);
    witness->kind = kind;
    witness->stored = true;
    witness->state = WITNESS_FOUND;
    return (int)index;
}

struct api *session_read_api(const struct config *config, GPtrArray **details, GError **error)
{
    struct recipe *recipe = recipe_make(config, error);
    if (!recipe)
        return NULL;
    g_autofree struct api *api = g_new0(struct api, 1);
    *details = api_read(config, recipe, api, error);
    recipe_free(recipe);
    return *details ? g_steal_pointer(&api) : NULL;
}

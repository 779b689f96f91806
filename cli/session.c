#include "cli/session.h"

#include "api/build.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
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

/* The name is duet's own, so that `--out .` leaves a project's `build` alone. */
static bool claim_directory(struct session *session, const char *out, GError **error)
{
    g_autofree char *relative = g_build_filename(out, ".duet-build", NULL);
    session->directory = g_canonicalize_filename(relative, NULL);
    if (g_mkdir_with_parents(session->directory, 0777) != 0 ||
        (session->lock_descriptor = open(session->directory, O_RDONLY | O_CLOEXEC)) < 0 ||
        access(out, W_OK) != 0)
        return refuse(error, "cannot write to %s: %s", out, g_strerror(errno));
    if (flock(session->lock_descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return refuse(
            error, "another duet is using %s. Wait for it, or give this one its own --out.", out);
    return true;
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

static bool build_subject(struct session *session, const struct config *config,
                          const struct recipe *recipe, GError **error)
{
    struct build *build = build_start(recipe, session->directory, error);
    if (!build)
        return false;
    g_autofree char *stubs = NULL, *path = NULL, *first = session_helper("duet-first.so");
    session->details = api_read(config, recipe, &session->board->api, error);
    if (session->details) {
        stubs = api_stubs(&session->board->api, session->details);
        path = build_finish(build, stubs, first, error);
    }
    build_free(build);
    if (path)
        g_strlcpy(session->board->request.subject, path, sizeof session->board->request.subject);
    return path;
}

/* If this fails too, the first error is the one to show. */
static void prepare_retry(struct recipe *recipe, struct api *api)
{
    recipe_assume_standard_headers(recipe);
    memset(api, 0, sizeof *api);
}

bool session_open(struct session *session, const struct config *config, const char *out,
                  GError **error)
{
    *session = (struct session){.board_descriptor = -1, .lock_descriptor = -1};
    session->recipe = recipe_make(config, error);
    if (!session->recipe || !claim_directory(session, out, error) || !make_board(session, error))
        return false;
    if (build_subject(session, config, session->recipe, error))
        return true;
    g_clear_pointer(&session->details, g_ptr_array_unref);
    g_autoptr(GError) again = NULL;
    prepare_retry(session->recipe, &session->board->api);
    if (build_subject(session, config, session->recipe, &again))
        g_clear_error(error);
    return !again;
}

void session_close(struct session *session)
{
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
    if (!*details) {
        g_autoptr(GError) again = NULL;
        prepare_retry(recipe, api);
        if ((*details = api_read(config, recipe, api, &again)))
            g_clear_error(error);
    }
    recipe_free(recipe);
    return *details ? g_steal_pointer(&api) : NULL;
}

/* SQLite in memory, in its serialized mode. */
#include <sqlite3.h>
#include <stddef.h>

static inline sqlite3 *database_open(void)
{
    sqlite3 *db;
    if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX, NULL) != SQLITE_OK)
        return NULL;
    return sqlite3_exec(db, "create table t(x)", NULL, NULL, NULL) == SQLITE_OK ? db : NULL;
}

/* The first use sets up the library, which would otherwise be part of every test. */
static inline void start_sqlite(void)
{
    char byte;
    sqlite3_randomness(1, &byte);
    sqlite3_close(database_open());
}

/* The results of a run, as every report has them. All strings are interned, and so never freed. */
#ifndef DUET_CLUSTER_RUN_H
#define DUET_CLUSTER_RUN_H

#include "base/json.h"
#include "model/failure.h"

/* Code without debug information has its library as the file, and the line 0. */
struct location {
    const char *file, *function;
    unsigned line;
};

/* Returns words such as "ringq.c:57". The caller does not free them. */
const char *location_text(struct location location);

struct shown_call {
    const char *text, *result;
    unsigned thread; /* 0 in the prefix and for observers */
    bool observer;
};

/* What a thread does in one event of the failing execution. */
struct shown_step {
    const char *thread; /* "1", "2", "3"; background threads are "bg1" and so on */
    struct location location;
    const char *action, *source;
};

struct cluster {
    GPtrArray *functions; /* sorted */
    enum kind kind;
    uint64_t failures, tests;
};

enum verdict { VERDICT_NEW, VERDICT_BUG, VERDICT_EXPECTED };
enum { VERDICT_COUNT = VERDICT_EXPECTED + 1 };

struct finding {
    const char *id;
    enum kind kind;
    enum verdict verdict;
    const char *why;      /* the reason for the verdict */
    GPtrArray *suspected; /* the functions that any of its failures suspects; it is not stored */
    GPtrArray *aliases;   /* the other ids of verdicts whose tests fail with this cause */
    const char *accepted; /* if an `expected` verdict does not cover it, the kind that it does */
    bool seen_before;     /* the last run had it too */
    struct location location;
    struct location declaration; /* in a header, of that function or of one that the test calls */
    const char *field;           /* the field or lock that names the cause */
    const char
        *unguarded; /* the type or setters that it stands for, or NULL; see finding_kind_name */
    const char *test, *schedule;
    bool sequential; /* a difference from a reference, in a test with no threads */
    unsigned preemptions;
    unsigned faults;    /* the set of faults that it needs */
    const char *memory; /* the name of the weak memory model that it needs, or NULL */
    struct first_failure first;
    GPtrArray *explanation; /* sentences */
    GPtrArray *calls;       /* of struct shown_call */
    GPtrArray *steps;       /* of struct shown_step */
    GPtrArray *turns;       /* of struct turn; it is not stored */
    GPtrArray *stack;       /* of struct location, the innermost first */
    GPtrArray *clusters;    /* of struct cluster */
};

struct function_result {
    const char *name, *why_not; /* why it was not tested, or NULL */
    const char *note;           /* what duet could not model in it, or NULL */
    uint64_t calls, points;
    unsigned lines, lines_covered;
    bool tested; /* it was called */
    bool raced;  /* it ran beside another call, and the outcome was judged */
};

/* The lines of a source that a search has missed, each as text such as "12-15, 20". */
struct missed_lines {
    const char *file;
    const char *unrun;   /* no call ran them */
    const char *unraced; /* no judged concurrent call did */
};

/* Gaps are shown in this order. */
enum gap_kind {
    GAP_NOTHING_RACED,
    GAP_INTERRUPTED,
    GAP_MISSING_SHARD,
    GAP_UNCHECKED,   /* a stored finding could not be checked again */
    GAP_UNCONFIRMED, /* a failure was seen, and no fresh worker repeated it */
    GAP_UNFINISHED,  /* a given test was not explored to its end */
    GAP_STALE_TEST,  /* a test of the suite no longer runs */
    GAP_LIMIT,       /* one of duet's tables overflowed */
    GAP_UNREPEATABLE,
    GAP_WORKER_DIED,
    GAP_UNMODELLED, /* code ran only in executions that met something unmodelled */
    GAP_OVERRUN,    /* only in those that outran their budget */
    GAP_UNJUDGED,   /* only in those that were not judged for another reason */
    GAP_NOT_RACED,
};

enum { GAP_KIND_COUNT = GAP_NOT_RACED + 1 };

struct gap {
    enum gap_kind kind;
    const char *subject; /* a function, the id of a finding, or a few words */
    const char *reason;  /* a clause that follows the subject */
    const char *remedy;  /* sentences */
    const char *code;    /* the unjudged places as in `judged_code`, with spaces between; or NULL */
};

/* How often one of the oracle's rules has excused something. */
struct excuse {
    const char *rule;
    uint64_t count;
};

struct stats {
    uint64_t tests, distinct_tests, executions, failures, failing_tests;
    uint64_t complete_tests, misuse_tests, undecided, unconfirmed;
    uint64_t lines, lines_raced; /* of all the sources; those that judged executions ran */
    double search_cpu_seconds;
};

struct run {
    uint64_t seed;
    const char *strategy;
    unsigned shard, shards;
    bool interrupted;
    struct stats stats;
    cJSON *config;
    const char *compiler;
    GPtrArray *functions;     /* of struct function_result */
    GArray *pairs;            /* see cluster/pairs.h */
    GPtrArray *missed_lines;  /* of struct missed_lines, for each source that has some */
    GPtrArray *findings;      /* of struct finding */
    GPtrArray *fixed;         /* the findings of the last run that no longer fail */
    GPtrArray *unchecked;     /* those that could not be checked, which the next run tries again */
    GPtrArray *gaps;          /* of struct gap; see cluster/gaps.h */
    GPtrArray *accepted_gaps; /* those that duet.json accepts */
    GPtrArray *deferred_gaps; /* those of a shard that other shards may close */
    GPtrArray *judged_code;   /* of a shard: a word for each place that judged executions ran */
    GPtrArray *excuses;       /* of struct excuse */
    GPtrArray *notes;         /* sentences */
};

/* Return an empty run or finding, which owns its arrays and their elements. The caller frees it;
 * run_free accepts NULL. */
struct run *run_new(void);
void run_free(struct run *run);
struct finding *finding_new(void);
void finding_free(void *finding);

/* Adds the counts to the finding's cluster of this kind and these sorted function names. It makes
 * the cluster if there is none, with a copy of the names. */
void finding_count(struct finding *finding, const GPtrArray *functions, enum kind kind,
                   uint64_t failures, uint64_t tests);

/* In a sentence of an explanation, this comes before a line that would state the contract. */
#define CONTRACT_OFFER "add to duet.json: "

/* Returns the static name of the finding's kind in reports. It is UNGUARDED_KIND for a finding that
 * stands for an unguarded type, whose `kind` is that of its example. */
#define UNGUARDED_KIND "unguarded"
const char *finding_kind_name(const struct finding *finding);

/* Returns the most harmful kind that any of its failures has. */
enum kind finding_worst_kind(const struct finding *finding);

/* Returns the number of failures in all of the finding's clusters. */
uint64_t finding_failures(const struct finding *finding);

/* Returns the interned text of the test's call number `index`. */
const char *shown_call_text(const struct api *api, const struct test *test, uint32_t index);

/* Returns the place of the function in the run's `functions`, or NO_FUNCTION. */
int run_function_index(const struct run *run, const char *name);

/* Adds to the count of what a rule has excused. */
void run_count_excuses(struct run *run, const char *rule, uint64_t count);

/* Returns the finding in the array that has exactly this id, or NULL. */
struct finding *findings_with_id(const GPtrArray *findings, const char *id);

/* Returns the finding that has exactly this id and still fails, or NULL. The run owns it. */
struct finding *run_finding(const struct run *run, const char *id);

/* Returns the only finding, be it fixed or unchecked, whose id starts with `id`, or that has it as
 * an alias. The run owns it. Returns NULL with an error when there are none or several. */
struct finding *run_find(const struct run *run, const char *id, GError **error);

/* Sorts the findings: the most harmful first, and those that are marked expected last. */
void run_rank(struct run *run);

/* Returns the exit status for the run, once its gaps are settled. */
enum status run_status(const struct run *run);

/* Returns the static name that reports use. */
const char *verdict_name(enum verdict verdict);

/* Sets `verdict` from its name. Returns false when no verdict has that name. */
bool verdict_parse(const char *name, enum verdict *verdict);

#endif

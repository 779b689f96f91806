/* The exceptions to the oracle's rule. Each has a name, and all stand in one table. */
#ifndef DUET_ORACLE_RULES_H
#define DUET_ORACLE_RULES_H

#include "model/trace.h"
#include "oracle/source.h"

/* What a rule excuses. */
enum rule_scope {
    RULE_IGNORES_RESULT,    /* a call's result is not compared */
    RULE_IGNORES_QUESTIONS, /* nor is what it asked of callbacks that return an answer */
    RULE_SPLITS_CALL,       /* other calls may run in its callbacks, in a serial order too */
    RULE_MOVES_CALL,        /* a call may leave its place among the calls of its thread */
    RULE_OMITS_CALL,        /* a call may have had no effect, so serial orders may leave it out */
    RULE_IGNORES_OBSERVERS, /* an observer that ended badly proves nothing */
    RULE_ALLOWS_UNREACHED,  /* a block that nothing seems to point to is no leak */
    RULE_ALLOWS_EARLY_WAIT, /* a blocked call need not block when it is issued last */
    RULE_ALLOWS_KEPT_LOCK,  /* a call may return with a lock held */
    RULE_IGNORES_RACE,      /* a data race with this access is no failure */
    RULE_OVERTURNS_FAILURE, /* a failure gets the rule's result instead */
};

/* Why observers that return something else after a serial order may prove nothing. */
enum observer_doubt { OBSERVERS_SURE, OBSERVERS_FOLLOW_INPUTS, OBSERVERS_DO_NOT_REPEAT };

struct linearization;

/* What a rule is asked about. Each scope sets only the members that it needs. */
struct question {
    const struct oracle *oracle;
    const struct recording *seen;
    const struct linearization *linearization; /* NULL when no orders were compared */
    enum kind kind;                            /* of the failure */
    uint32_t call;                             /* its index in the test */
    enum observer_doubt doubt;                 /* of the observers that showed the failure */
    const struct recording *serial;            /* the one that a leak is measured against */
    const struct racing_access *access;
    const struct observation *bad_observation, *serial_observation;
};

struct rule {
    const char *name;
    enum rule_scope scope;
    bool (*applies)(const struct question *question);
    struct result result; /* for RULE_OVERTURNS_FAILURE */
};

/* Returns the rule of a number from 0, or NULL past the last. */
const struct rule *rules_at(unsigned number);

/* Returns the first rule of the scope that applies, or NULL. */
const struct rule *rules_find(enum rule_scope scope, const struct question *question);

/* Notes that the rule has excused something. */
void rules_count(const struct oracle *oracle, const struct rule *rule);

/* Like rules_find, and counts the rule that it returns. */
const struct rule *rules_excuse(enum rule_scope scope, const struct question *question);

#endif

/* Runs code of the tests themselves as a subject: on duet's engine, or on real threads. */
#ifndef DUET_TESTS_RUNNER_RIG_H
#define DUET_TESTS_RUNNER_RIG_H

#include "base/bits.h"
#include "runner/loader/bind.h"
#include "runner/runner.h"
#include "tests/suite.h"

enum { RIG_MEMORY = 1024, OUTCOME_TEXT = 160, MAX_OUTCOMES = 4096 };

/* The memory that snapshots cover. It is zero when `prepare` is called. */
extern union rig_memory {
    _Alignas(64) char bytes[RIG_MEMORY];
} rig_memory;

extern bool rig_is_real;

/* A function of libc, or its model. */
#define LIBC(name) (rig_is_real ? (name) : (__typeof__(&(name)))bind_model(#name))

/* A call runs `act` on its number, and its result is what that returns. */
struct scenario {
    void (*prepare)(void);
    uint64_t (*act)(uint64_t number);
    uint64_t (*observe)(void); /* may be NULL */
    uint32_t count;
    struct {
        uint32_t thread;
        uint64_t number;
    } calls[MAX_CONCURRENT];
};

/* An outcome reads "1 0 = 2": each call's result, or "-" if it has none, and then what is
 * observed. A failure is its kind. */
struct outcomes {
    uint32_t count;
    uint64_t executions;
    bool complete, races;
    char texts[MAX_OUTCOMES][OUTCOME_TEXT];
};

struct rig_options {
    bool unreduced, real_time, keep_sites;
    unsigned faults;
    uint64_t limit; /* executions; 0 is none */
};

/* Builds the scenario's test and prepares it. The first call starts the engine. It borrows the
 * scenario until the next call. */
void rig_load_scenario(const struct scenario *scenario);

/* These return the rig's own API, and the test that was loaded last. */
const struct api *rig_api(void);
struct test *rig_test(void);

/* Returns the one scheduler that all tests share, since it is large. */
struct dpor *rig_dpor(void);

/* Loads the scenario, and writes the sorted outcomes of all its schedules. */
void rig_explore(const struct scenario *scenario, struct rig_options options,
                 struct outcomes *outcomes);

/* Runs the scenario once on real threads, and writes its outcome. */
void rig_run_really(const struct scenario *scenario, char text[OUTCOME_TEXT]);

bool outcomes_have(const struct outcomes *outcomes, const char *text);

/* Returns the outcomes with "|" between them. The text is valid until the next call. */
const char *outcomes_text(const struct outcomes *outcomes);

/* Plain accesses with a place of their own, and atomics. */
uint32_t rig_read(const uint32_t *address, uintptr_t place);
void rig_write(uint32_t *address, uint32_t value, uintptr_t place);
uint32_t rig_load(const uint32_t *address, int order);
void rig_store(uint32_t *address, uint32_t value, int order);
uint32_t rig_add(uint32_t *address, uint32_t value, int order);
bool rig_exchange_weakly(uint32_t *address, uint32_t expected, uint32_t desired);
void rig_fence(int order);

#endif

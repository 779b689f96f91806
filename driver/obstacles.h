/* Works out why a search did not race a function. */
#ifndef DUET_DRIVER_OBSTACLES_H
#define DUET_DRIVER_OBSTACLES_H

#include "driver/searched.h"

/* Returns the cause. Its texts are static or interned. */
struct obstacle obstacles_find(const struct searched *searched, uint32_t function);

/* Whether no search, however long, could call the function. */
bool obstacles_are_certain(const struct searched *searched, uint32_t function);

/* Returns the interned advice to give the search more of the budget that it has. */
const char *obstacles_budget_advice(const struct search_settings *settings);

/* Returns the static advice for executions that were not judged for this reason, or NULL. */
const char *obstacles_advice(const struct api *api, enum reason reason);

#endif

/* What is done with a witness once the search has posted it. Each has a file of its own. */
#ifndef DUET_SEARCH_WITNESS_H
#define DUET_SEARCH_WITNESS_H

#include "search/worker.h"

void shrink_witness(struct witness *witness);
void replay_witness(struct witness *witness);
void dissect_witness(const struct witness *witness);

#endif

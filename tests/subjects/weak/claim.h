/* Each side raises its flag, and wins if the other's is down. It aborts if both win. */
void claim_left(void);
void claim_right(void);

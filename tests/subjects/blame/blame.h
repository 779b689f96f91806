/* Each group of functions has one bug, with something near it that could be blamed in its place. */

/* pile_add lacks the lock. Its nodes come from a pool with a lock of its own. */
typedef struct pile pile;
pile *pile_new(void);
void pile_push(pile *p, int value);
void pile_add(pile *p, int value);
int pile_top(pile *p);

/* row_sort lacks the lock, and only qsort writes for it. */
typedef struct row row;
row *row_new(void);
void row_sort(row *r);
int row_sum(row *r);

/* tally_drain lacks the lock, but takes that of a tally which it has made for itself. */
typedef struct tally tally;
tally *tally_new(void);
void tally_add(tally *t);
int tally_drain(tally *t);

/* stock_remove lacks the lock. Like its peers, it leaves the work to another exported function. */
typedef struct stock stock;
stock *stock_new(void);
void stock_add(stock *s);
int stock_remove(stock *s);

/* seat_use calls seat_leave, which wakes nobody. */
typedef struct seat seat;
seat *seat_new(void);
void seat_use(seat *s);

/* sink_level lacks the global lock under which sink_reload changes every sink. */
typedef struct sink sink;
sink *sink_new(void);
void sink_reload(void);
int sink_level(sink *s);

/* dice_roll loses updates, on a path that depends on what its constructor drew. */
typedef struct dice dice;
dice *dice_new(void);
int dice_roll(dice *d);

/* lease_drop gives up its count, and then uses the block that lease_expire may free. */
typedef struct lease lease;
lease *lease_new(void);
int lease_read(lease *l);
int lease_peek(lease *l);
void lease_expire(lease *l);

/* bell_listen waits through a wrapper, and does not check again. */
typedef struct bell bell;
bell *bell_new(void);
void bell_ring(bell *b);
int bell_listen(bell *b);

/* cell_get lacks the lock of the list of spare cells, so two trays may come to share one. */
typedef struct tray tray;
tray *tray_new(void);
void tray_fill(tray *t, int value);
int tray_empty(tray *t);

/* pact_leave reads a count again after it has counted down. */
typedef struct pact pact;
pact *pact_new(void);
void pact_leave(pact *p);

#include "blame.h"

#include <pthread.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};
struct pile {
    pthread_mutex_t lock;
    struct node *top;
};
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct node pool[256];
static unsigned pool_used;

static struct node *pool_get(void)
{
    pthread_mutex_lock(&pool_lock);
    struct node *node = &pool[pool_used++ % 256];
    pthread_mutex_unlock(&pool_lock);
    return node;
}

static void link_node(pile *p, int value)
{
    struct node *node = pool_get();
    node->value = value;
    node->next = p->top;
    p->top = node;
}

pile *pile_new(void) { return calloc(1, sizeof(pile)); }

void pile_push(pile *p, int value)
{
    pthread_mutex_lock(&p->lock);
    link_node(p, value);
    pthread_mutex_unlock(&p->lock);
}

void pile_add(pile *p, int value) { link_node(p, value); }

int pile_top(pile *p)
{
    pthread_mutex_lock(&p->lock);
    int value = p->top ? p->top->value + (p->top->next != NULL) : -1;
    pthread_mutex_unlock(&p->lock);
    return value;
}

struct row {
    pthread_mutex_t lock;
    long cells[2];
};

row *row_new(void)
{
    row *r = calloc(1, sizeof *r);
    if (r)
        r->cells[0] = 1;
    return r;
}

static int compare_cells(const void *a, const void *b) { return (int)(*(const long *)a - *(const long *)b); }

void row_sort(row *r) { qsort(r->cells, 2, sizeof *r->cells, compare_cells); }

int row_sum(row *r)
{
    pthread_mutex_lock(&r->lock);
    long sum = r->cells[0];
    sum += r->cells[1];
    pthread_mutex_unlock(&r->lock);
    return (int)sum;
}

struct tally {
    pthread_mutex_t lock;
    int count;
};

tally *tally_new(void) { return calloc(1, sizeof(tally)); }

void tally_add(tally *t)
{
    pthread_mutex_lock(&t->lock);
    t->count++;
    pthread_mutex_unlock(&t->lock);
}

static void move_count(tally *to, tally *from)
{
    pthread_mutex_lock(&to->lock);
    to->count += from->count;
    from->count = 0;
    pthread_mutex_unlock(&to->lock);
}

int tally_drain(tally *t)
{
    tally *own = tally_new();
    if (!own)
        return -1;
    move_count(own, t);
    int count = own->count;
    free(own);
    return count;
}

struct stock {
    pthread_mutex_t lock;
    union {
        long weight;
        struct {
            short size, count;
        } boxes;
    };
};

stock *stock_new(void) { return calloc(1, sizeof(stock)); }
void do_add(stock *s) { s->boxes.count++; }
int do_remove(stock *s) { return s->boxes.count ? s->boxes.count-- : 0; }

void stock_add(stock *s)
{
    pthread_mutex_lock(&s->lock);
    do_add(s);
    pthread_mutex_unlock(&s->lock);
}

int stock_remove(stock *s) { return do_remove(s); }

struct seat {
    pthread_mutex_t lock;
    pthread_cond_t vacant;
    int taken;
};

seat *seat_new(void) { return calloc(1, sizeof(seat)); }

static void seat_enter(seat *s)
{
    pthread_mutex_lock(&s->lock);
    while (s->taken)
        pthread_cond_wait(&s->vacant, &s->lock);
    s->taken = 1;
    pthread_mutex_unlock(&s->lock);
}

static void seat_leave(seat *s)
{
    pthread_mutex_lock(&s->lock);
    s->taken = 0;
    pthread_mutex_unlock(&s->lock);
}

void seat_use(seat *s)
{
    seat_enter(s);
    seat_leave(s);
}

struct sink {
    int level;
    sink *next;
};
static pthread_mutex_t sinks_lock = PTHREAD_MUTEX_INITIALIZER;
static sink *sinks;

sink *sink_new(void)
{
    sink *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    pthread_mutex_lock(&sinks_lock);
    *s = (sink){1, sinks};
    sinks = s;
    pthread_mutex_unlock(&sinks_lock);
    return s;
}

void sink_reload(void)
{
    pthread_mutex_lock(&sinks_lock);
    for (sink *s = sinks; s; s = s->next) {
        s->level = 0;
        s->level = 1;
    }
    pthread_mutex_unlock(&sinks_lock);
}

int sink_level(sink *s) { return s->level; }

struct dice {
    _Atomic int rolls, faces[64];
    int steps;
};

dice *dice_new(void)
{
    dice *d = calloc(1, sizeof *d);
    if (d)
        d->steps = (int)(random() % 64);
    return d;
}

int dice_roll(dice *d)
{
    int rolls = 0;
    for (int i = 0; i < d->steps; i++)
        rolls += d->faces[i];
    rolls += d->rolls;
    d->rolls = rolls + 1;
    return rolls;
}

struct lease {
    pthread_mutex_t lock;
    pthread_cond_t idle;
    int users, expired, *terms;
};

lease *lease_new(void)
{
    lease *l = calloc(1, sizeof *l);
    if (l && !(l->terms = calloc(1, sizeof *l->terms)))
        l->expired = 1;
    return l;
}

static int *lease_hold(lease *l)
{
    pthread_mutex_lock(&l->lock);
    int *terms = l->expired ? NULL : l->terms;
    l->users += terms != NULL;
    pthread_mutex_unlock(&l->lock);
    return terms;
}

static int lease_drop(lease *l, const int *terms)
{
    pthread_mutex_lock(&l->lock);
    l->users--;
    pthread_cond_broadcast(&l->idle);
    pthread_mutex_unlock(&l->lock);
    return *terms;
}

int lease_read(lease *l)
{
    int *terms = lease_hold(l);
    return terms ? lease_drop(l, terms) : 0;
}

int lease_peek(lease *l)
{
    int *terms = lease_hold(l);
    return terms && lease_drop(l, terms);
}

void lease_expire(lease *l)
{
    pthread_mutex_lock(&l->lock);
    int first = !l->expired;
    l->expired = 1;
    while (l->users)
        pthread_cond_wait(&l->idle, &l->lock);
    if (first)
        free(l->terms);
    pthread_mutex_unlock(&l->lock);
}

struct bell {
    pthread_mutex_t lock;
    pthread_cond_t sound;
    int rings;
};

bell *bell_new(void) { return calloc(1, sizeof(bell)); }

static void await(pthread_cond_t *condition, pthread_mutex_t *lock) { pthread_cond_wait(condition, lock); }

void bell_ring(bell *b)
{
    pthread_mutex_lock(&b->lock);
    b->rings = 1;
    pthread_cond_broadcast(&b->sound);
    pthread_mutex_unlock(&b->lock);
}

int bell_listen(bell *b)
{
    pthread_mutex_lock(&b->lock);
    if (!b->rings)
        await(&b->sound, &b->lock);
    int rings = b->rings;
    pthread_mutex_unlock(&b->lock);
    return rings;
}

struct tray {
    pthread_mutex_t lock;
    struct node *cell;
};
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static struct node *spare;

static struct node *cell_get(void)
{
    struct node *cell = spare;
    if (cell)
        spare = cell->next;
    return cell;
}

static void cell_put(struct node *cell)
{
    pthread_mutex_lock(&spare_lock);
    cell->next = spare;
    spare = cell;
    pthread_mutex_unlock(&spare_lock);
}

tray *tray_new(void)
{
    struct node *cell = calloc(1, sizeof *cell);
    if (cell)
        cell_put(cell);
    return calloc(1, sizeof(tray));
}

void tray_fill(tray *t, int value)
{
    pthread_mutex_lock(&t->lock);
    if (t->cell || (t->cell = cell_get()))
        t->cell->value = value;
    pthread_mutex_unlock(&t->lock);
}

int tray_empty(tray *t)
{
    pthread_mutex_lock(&t->lock);
    int value = t->cell ? t->cell->value : -1;
    if (t->cell)
        cell_put(t->cell);
    t->cell = NULL;
    pthread_mutex_unlock(&t->lock);
    return value;
}

struct pact {
    pthread_mutex_t lock;
    int gone;
    struct deed {
        _Atomic int signers;
    } *deed;
};

pact *pact_new(void)
{
    pact *p = calloc(1, sizeof *p);
    if (p && (p->deed = malloc(sizeof *p->deed)))
        p->deed->signers = 2;
    return p;
}

void pact_leave(pact *p)
{
    pthread_mutex_lock(&p->lock);
    struct deed *deed = p->gone++ < 2 ? p->deed : NULL;
    pthread_mutex_unlock(&p->lock);
    if (!deed)
        return;
    deed->signers--;
    if (!deed->signers)
        free(deed);
}

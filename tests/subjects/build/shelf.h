#ifdef __cplusplus
extern "C" {
#endif

typedef struct shelf shelf;

/* Returns a shelf with one item, or NULL. */
shelf *shelf_new(void);
void shelf_free(shelf *s);
/* Returns how many items have been put on all shelves. */
long shelf_put(shelf *s);
/* Returns 1 if it took an item, and 0 if there was none. */
int shelf_take(shelf *s);

#ifdef __cplusplus
}
#endif

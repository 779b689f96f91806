/* Each function shows one thing about mutants. */
typedef struct till till;

till *till_new(void);
int till_add(till *t);
int till_take(till *t);
int till_limit(till *t);
int till_broken(till *t);
int till_unused(till *t);

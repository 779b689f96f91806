#ifdef __cplusplus
extern "C"
#endif
/* Returns 1, 2, 3, ... */
long serial_next(void);

/* Each returns how many have passed in its lane before. */
int turnpike_left(void);
int turnpike_right(void);

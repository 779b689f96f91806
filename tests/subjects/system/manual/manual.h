/* Each of these asserts that libc and the kernel do what their manual pages say, and returns 1. They
 * run natively too. */
int cancel_a_wait(void);
int cancel_a_read(void);
int interrupt_a_read(void);
int wait_for_a_signal(void);
int talk_over_loopback(void);
int send_a_datagram(void);
int wait_for_a_timer(void);
int wait_for_an_edge(void);
int map_a_file(void);
int reserve_and_commit(void);
int list_a_directory(void);
int print_and_scan(void);
int requeue_a_waiter(void);
int cancel_at_once(void);
int read_back_scheduling(void);
int notify_by_a_thread(void);
int hand_over_a_futex(void);
int get_the_rarer_errors(void);
int refuse_bad_arguments(void);
int name_a_thread(void);
int cancel_a_flush(void);
int interrupt_a_futex(void);
int ignore_a_signal(void);
int ask_libc(void);
int ask_libc_on_a_new_thread(void);

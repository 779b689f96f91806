/* Sockets, which join the subject's own threads and lead nowhere else. */
#ifndef DUET_RUNNER_OS_SOCKET_H
#define DUET_RUNNER_OS_SOCKET_H

#include "runner/os/pipe.h"

#include <netinet/in.h>
#include <sys/un.h>

enum { SOCKET_CAPACITY = 212992, MAX_SOCKET_OPTIONS = 16 };

struct address {
    socklen_t size; /* 0 if there is none */
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
};

struct socket {
    struct description description;
    int family, type, error;
    struct address own, remote;
    const struct node *node; /* of a local socket that is bound to a path */
    struct socket *next_bound;
    struct socket *peer;       /* of a connection or a pair, until that closes */
    struct socket *unaccepted; /* a list that starts at a listener */
    struct byte_queue received;
    bool listens, reads_ended, writes_ended;
    int64_t timeouts[2]; /* of reads and writes */
    struct socket_option {
        int level, name, value;
    } options[MAX_SOCKET_OPTIONS];
};

extern const struct description_type socket_type;

static inline bool socket_is_connectionless(const struct socket *socket)
{
    return socket->type == SOCK_DGRAM;
}

/* Logs a change of the socket, and gives an edge for these events of poll. */
void socket_change(struct socket *socket, unsigned events);

#endif

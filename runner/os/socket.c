/* Making and connecting sockets. A connection is made at once, and a listener's backlog has no
 * limit. Sources: socket(2), socketpair(2), listen(2), connect(2), accept(2), shutdown(2),
 * getsockopt(2), socket(7). */
#include "runner/os/socket_address.h"

#include <sys/time.h>

enum { DESCRIPTOR_FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK };

static long check_kind(int family, int type, int protocol)
{
    if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
        return kernel_lacks(EAFNOSUPPORT, "opens a socket of the family %d", family);
    type &= ~DESCRIPTOR_FLAGS;
    if (type != SOCK_STREAM && type != SOCK_DGRAM && (type != SOCK_SEQPACKET || family != AF_UNIX))
        return kernel_lacks(ESOCKTNOSUPPORT, "opens a socket of the type %d", type);
    int usual = family == AF_UNIX ? PF_UNIX : type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
    return protocol && protocol != usual
               ? kernel_lacks(EPROTONOSUPPORT, "opens a socket of the protocol %d", protocol)
               : 0;
}

static struct socket *new_socket(int family, int type)
{
    struct socket *socket =
        description_new(&socket_type, sizeof *socket, O_RDWR | (type & SOCK_NONBLOCK));
    socket->family = family;
    socket->type = type & ~DESCRIPTOR_FLAGS;
    return socket;
}

static void join(struct socket *socket, struct socket *peer)
{
    socket->peer = peer;
    memcpy(&socket->remote, &peer->own, sizeof peer->own);
    socket->remote.size = MAX(peer->own.size, (socklen_t)sizeof(sa_family_t));
    socket->remote.any.sa_family = (sa_family_t)socket->family;
}

static long model_socket(int family, int type, int protocol)
{
    long error = check_kind(family, type, protocol);
    return error ? error : descriptor_open(&new_socket(family, type)->description, type);
}

static long model_socketpair(int family, int type, int protocol, int numbers[2])
{
    long error = check_kind(family, type, protocol);
    if (error || family != AF_UNIX)
        return error ? error : -EOPNOTSUPP;
    struct socket *first = new_socket(family, type), *second = new_socket(family, type);
    join(first, second);
    join(second, first);
    return descriptor_open_pair(&first->description, &second->description, type, numbers);
}

static long bind_socket(struct socket *socket, const void *memory, socklen_t size)
{
    struct address address;
    int error = address_get(socket, memory, size, &address);
    return error ? error : address_bind(socket, &address);
}

static long listen_on(struct socket *socket)
{
    if (socket_is_connectionless(socket))
        return -EOPNOTSUPP;
    if (socket->remote.size || (socket->family == AF_UNIX && !socket->own.size))
        return -EINVAL;
    socket_change(socket, 0);
    socket->listens = true;
    return address_bind_by_default(socket);
}

static void enqueue(struct socket *listener, struct socket *client, const struct address *address)
{
    struct socket *server = new_socket(client->family, client->type), **end = &listener->unaccepted;
    memcpy(&server->own, address, sizeof *address);
    join(client, server);
    join(server, client);
    while (*end)
        end = &(*end)->unaccepted;
    *end = server;
    socket_change(listener, POLLIN);
}

static long connect_socket(struct socket *socket, const void *memory, socklen_t size)
{
    struct address address;
    struct socket *other = NULL;
    bool connects = !socket_is_connectionless(socket);
    if (!connects && size >= sizeof(sa_family_t) &&
        ((const struct sockaddr *)memory)->sa_family == AF_UNSPEC && !socket->peer) {
        socket_change(socket, 0);
        memset(&socket->remote, 0, sizeof socket->remote);
        return 0;
    }
    int error = address_get(socket, memory, size, &address);
    if (!error && connects && (socket->remote.size || socket->listens))
        return -EISCONN;
    error = error ? error : address_find(socket, &address, &other);
    if (error == -ECONNREFUSED && !connects && socket->family != AF_UNIX)
        error = 0;
    if (!error && connects && !other->listens)
        error = -ECONNREFUSED;
    error = error ? error : address_bind_by_default(socket);
    if (error)
        return error;
    socket_change(socket, POLLOUT);
    if (connects)
        enqueue(other, socket, &address);
    else
        memcpy(&socket->remote, &address, sizeof address);
    return 0;
}

static long accept_on(struct socket *listener, void *memory, socklen_t *size, int flags)
{
    if (socket_is_connectionless(listener))
        return -EOPNOTSUPP;
    if (!listener->listens || (flags & ~DESCRIPTOR_FLAGS))
        return -EINVAL;
    int64_t deadline = 0;
    long result = 0;
    listener->description.references++;
    while (!result && !listener->unaccepted)
        result = listener->reads_ended ? -EINVAL
                                       : transfer_await(&listener->description, false, &deadline);
    struct socket *server = listener->unaccepted;
    if (!result) {
        socket_change(listener, 0);
        socket_change(server, 0);
        listener->unaccepted = server->unaccepted;
        server->unaccepted = NULL;
        server->description.flags |= flags & SOCK_NONBLOCK;
        address_put(server, &server->remote, memory, size);
        result = descriptor_open(&server->description, flags);
    }
    description_release(&listener->description);
    return result;
}

static long shut_down(struct socket *socket, int how)
{
    if (how < SHUT_RD || how > SHUT_RDWR)
        return -EINVAL;
    if (socket->family != AF_UNIX && !socket->remote.size && !socket->listens)
        return -ENOTCONN;
    socket->reads_ended |= how != SHUT_WR;
    socket->writes_ended |= how != SHUT_RD;
    socket_change(socket, POLLHUP);
    if (socket->peer && !socket_is_connectionless(socket)) {
        socket->peer->reads_ended |= socket->writes_ended;
        socket->peer->writes_ended |= socket->reads_ended && socket->family == AF_UNIX;
        socket_change(socket->peer, POLLHUP);
    }
    return 0;
}

static long put_remote(const struct socket *socket, void *memory, socklen_t *size)
{
    return socket->remote.size ? address_put(socket, &socket->remote, memory, size) : -ENOTCONN;
}

/* Returns the option's entry, a free one, or NULL. */
static struct socket_option *option_of(struct socket *socket, int level, int name)
{
    for (struct socket_option *option = socket->options;
         option < socket->options + MAX_SOCKET_OPTIONS; option++)
        if (!option->name || (option->level == level && option->name == name))
            return option;
    return NULL;
}

static bool is_timeout(int level, int name)
{
    return level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO);
}

/* Options other than the timeouts are only remembered. */
static long set_option(struct socket *socket, int level, int name, const void *memory,
                       socklen_t size)
{
    struct socket_option *option = option_of(socket, level, name);
    socket_change(socket, 0);
    if (is_timeout(level, name)) {
        struct timeval span;
        struct timespec precise;
        if (size < sizeof span)
            return -EINVAL;
        kernel_get(&span, memory, sizeof span);
        TIMEVAL_TO_TIMESPEC(&span, &precise);
        if (!time_valid(&precise))
            return -EDOM;
        socket->timeouts[name == SO_SNDTIMEO] = time_from(&precise);
        return 0;
    }
    if (!option)
        return kernel_lacks(ENOMEM, "sets more than %d options of a socket", MAX_SOCKET_OPTIONS);
    *option = (struct socket_option){level, name, 0};
    kernel_get(&option->value, memory, MIN(size, sizeof option->value));
    return 0;
}

static int option_value(struct socket *socket, int level, int name)
{
    const struct socket_option *option = option_of(socket, level, name);
    int error = socket->error;
    switch (level == SOL_SOCKET ? name : 0) {
    case SO_TYPE:
        return socket->type;
    case SO_DOMAIN:
        return socket->family;
    case SO_ACCEPTCONN:
        return socket->listens;
    case SO_SNDBUF:
    case SO_RCVBUF:
        return SOCKET_CAPACITY;
    case SO_ERROR:
        if (error)
            socket_change(socket, 0);
        socket->error = 0;
        return error;
    default:
        return option ? option->value : 0;
    }
}

static long get_option(struct socket *socket, int level, int name, void *memory, socklen_t *size)
{
    int value = option_value(socket, level, name);
    struct timespec precise = timespec_of(socket->timeouts[name == SO_SNDTIMEO]);
    struct timeval span;
    TIMESPEC_TO_TIMEVAL(&span, &precise);
    kernel_writes(size, sizeof *size);
    *size = MIN(*size, (socklen_t)(is_timeout(level, name) ? sizeof span : sizeof value));
    kernel_put(memory, is_timeout(level, name) ? (void *)&span : &value, *size);
    return 0;
}

/* The model of a call whose first argument is a socket. */
#define ON_SOCKET(name, parameters, action)                                                        \
    static long model_##name parameters                                                            \
    {                                                                                              \
        struct socket *socket = descriptor_as(number, &socket_type);                               \
        if (!socket)                                                                               \
            return descriptor_error(number, ENOTSOCK);                                             \
        kernel_observe(socket);                                                                    \
        return action;                                                                             \
    }

/* clang-format off */
ON_SOCKET(bind, (int number, const void *memory, socklen_t size), bind_socket(socket, memory, size))
ON_SOCKET(listen, (int number), listen_on(socket))
ON_SOCKET(connect, (int number, const void *memory, socklen_t size),
          connect_socket(socket, memory, size))
ON_SOCKET(accept, (int number, void *memory, socklen_t *size), accept_on(socket, memory, size, 0))
ON_SOCKET(accept4, (int number, void *memory, socklen_t *size, int flags),
          accept_on(socket, memory, size, flags))
ON_SOCKET(shutdown, (int number, int how), shut_down(socket, how))
ON_SOCKET(getsockname, (int number, void *memory, socklen_t *size),
          address_put(socket, &socket->own, memory, size))
ON_SOCKET(getpeername, (int number, void *memory, socklen_t *size),
          put_remote(socket, memory, size))
ON_SOCKET(setsockopt, (int number, int level, int name, const void *memory, socklen_t size),
          set_option(socket, level, name, memory, size))
ON_SOCKET(getsockopt, (int number, int level, int name, void *memory, socklen_t *size),
          get_option(socket, level, name, memory, size))
/* clang-format on */

const struct system_binding socket_calls[] = {
    SHARED_CALL(socket, model_socket),
    SHARED_CALL(socketpair, model_socketpair),
    SHARED_CALL(bind, model_bind),
    SHARED_CALL(listen, model_listen),
    SHARED_CALL(connect, model_connect),
    SHARED_CALL(accept, model_accept),
    SHARED_CALL(accept4, model_accept4),
    SHARED_CALL(shutdown, model_shutdown),
    SHARED_CALL(getsockname, model_getsockname),
    SHARED_CALL(getpeername, model_getpeername),
    SHARED_CALL(setsockopt, model_setsockopt),
    SHARED_CALL(getsockopt, model_getsockopt),
    {0},
};

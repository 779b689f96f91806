/* What passes through sockets. A write to one whose peer has gone gives EPIPE, and no signal.
 * Sources: send(2), recv(2), socket(7), unix(7), udp(7). */
#include "runner/os/epoll.h"
#include "runner/os/socket_address.h"

#include <limits.h>

/* In the queue of a socket that keeps boundaries, this comes before each message. */
struct packet {
    size_t size;
    struct address from;
};

static struct socket *observe(struct description *description)
{
    kernel_observe(description);
    return (struct socket *)description;
}

void socket_change(struct socket *socket, unsigned events)
{
    kernel_change(socket);
    epoll_signal(&socket->description, events);
}

static long take_error(struct socket *socket)
{
    int error = socket->error;
    socket_change(socket, 0);
    socket->error = 0;
    return -error;
}

static void consume(struct socket *socket, const struct transfer *transfer, size_t size)
{
    if (transfer->flags & MSG_PEEK)
        return;
    socket_change(socket, 0);
    if (socket->peer && socket->received.size >= SOCKET_CAPACITY)
        epoll_signal(&socket->peer->description, POLLOUT);
    byte_queue_drop(&socket->received, size);
}

static long read_packet(struct socket *socket, struct transfer *transfer)
{
    struct packet packet;
    memcpy(&packet, socket->received.bytes, sizeof packet);
    size_t size = MIN(packet.size, transfer->size);
    transfer_to_subject(transfer, socket->received.bytes + sizeof packet, size);
    struct msghdr *header = transfer->header;
    if (header && packet.from.size)
        address_put(socket, &packet.from, header->msg_name, &header->msg_namelen);
    if (header) {
        header->msg_namelen = packet.from.size;
        header->msg_flags = size < packet.size ? MSG_TRUNC : 0;
    }
    consume(socket, transfer, sizeof packet + packet.size);
    return (long)(transfer->flags & MSG_TRUNC ? packet.size : size);
}

static long read_socket(struct description *description, struct transfer *transfer)
{
    struct socket *socket = observe(description);
    if (!transfer->size && !transfer->header)
        return 0;
    if (!socket_is_connectionless(socket) && !socket->remote.size)
        return socket->family == AF_UNIX ? -EINVAL : -ENOTCONN;
    if (!socket->received.size)
        return socket->error         ? take_error(socket)
               : socket->reads_ended ? (long)transfer->done
                                     : -EAGAIN;
    if (socket->type != SOCK_STREAM)
        return read_packet(socket, transfer);
    size_t size = MIN(transfer_left(transfer), socket->received.size);
    transfer_to_subject(transfer, socket->received.bytes, size);
    consume(socket, transfer, size);
    if (transfer->header)
        transfer->header->msg_namelen = 0;
    bool wants_all = (transfer->flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
    return wants_all && transfer_left(transfer) && !socket->reads_ended ? -EAGAIN
                                                                        : (long)transfer->done;
}

static long deliver(const struct socket *from, struct socket *to, struct transfer *transfer)
{
    kernel_observe(to);
    size_t size = transfer_left(transfer);
    if (to->reads_ended && from->family == AF_UNIX)
        return -EPIPE;
    if (to->received.size >= SOCKET_CAPACITY)
        return from->family != AF_UNIX && socket_is_connectionless(from) ? (long)size : -EAGAIN;
    if (from->type == SOCK_STREAM) {
        size = MIN(size, SOCKET_CAPACITY - to->received.size);
    } else {
        char *packet = byte_queue_extend(&to->received, sizeof(struct packet));
        memcpy(packet + offsetof(struct packet, size), &size, sizeof size);
        memcpy(packet + offsetof(struct packet, from), &from->own, sizeof from->own);
    }
    if (size)
        transfer_from_subject(transfer, byte_queue_extend(&to->received, size), size);
    socket_change(to, POLLIN);
    return transfer_left(transfer) ? -EAGAIN : (long)transfer->size;
}

/* An Internet datagram that nobody takes is lost, and a connected sender hears of that later. */
static long send_datagram(struct socket *socket, struct transfer *transfer)
{
    const struct msghdr *header = transfer->header;
    struct address address = socket->remote;
    struct socket *to = NULL;
    bool is_addressed = header && header->msg_name;
    if (!is_addressed && !address.size)
        return socket->family == AF_UNIX ? -ENOTCONN : -EDESTADDRREQ;
    int error =
        is_addressed ? address_get(socket, header->msg_name, header->msg_namelen, &address) : 0;
    error = error ? error : address_bind_by_default(socket);
    error = error ? error : address_find(socket, &address, &to);
    if (error != -ECONNREFUSED || socket->family == AF_UNIX)
        return error ? error : deliver(socket, to, transfer);
    if (socket->remote.size) {
        socket->error = ECONNREFUSED;
        socket_change(socket, POLLERR);
    }
    return transfer_from_subject(transfer, NULL, transfer->size);
}

static long write_socket(struct description *description, struct transfer *transfer)
{
    struct socket *socket = observe(description);
    if (socket->type != SOCK_STREAM && transfer->size > SOCKET_CAPACITY)
        return -EMSGSIZE;
    if (socket->error && socket->type != SOCK_STREAM)
        return take_error(socket);
    if (socket->family == AF_UNIX && socket->type == SOCK_STREAM && transfer->header &&
        transfer->header->msg_name && transfer->header->msg_namelen)
        return socket->remote.size ? -EISCONN : -EOPNOTSUPP;
    if (socket->writes_ended)
        return -EPIPE;
    if (socket_is_connectionless(socket) && !socket->peer)
        return send_datagram(socket, transfer);
    if (!socket->peer)
        return socket->remote.size || socket->family != AF_UNIX ? -EPIPE : -ENOTCONN;
    return deliver(socket, socket->peer, transfer);
}

static unsigned ready(struct description *description)
{
    const struct socket *socket = observe(description);
    if (socket->listens)
        return socket->unaccepted ? POLLIN | POLLRDNORM : 0;
    if (socket->peer)
        kernel_observe(socket->peer);
    bool is_full = socket->peer && socket->peer->received.size >= SOCKET_CAPACITY;
    bool is_cut = (socket->reads_ended && socket->writes_ended) ||
                  (!socket_is_connectionless(socket) && !socket->remote.size);
    return (socket->received.size || socket->reads_ended ? POLLIN | POLLRDNORM : 0U) |
           (is_full ? 0U : POLLOUT | POLLWRNORM) | (socket->reads_ended ? POLLRDHUP : 0U) |
           (is_cut ? POLLHUP : 0U) | (socket->error ? POLLERR : 0U);
}

static long unread(struct description *description)
{
    const struct socket *socket = observe(description);
    size_t size = socket->received.size;
    if (size && socket->type != SOCK_STREAM)
        memcpy(&size, socket->received.bytes, sizeof size);
    return socket->listens ? -EINVAL : (long)size;
}

static int64_t timeout(struct description *description, bool writes)
{
    return observe(description)->timeouts[writes];
}

static void close_socket(struct description *description)
{
    struct socket *socket = observe(description), *peer = socket->peer;
    socket_change(socket, 0);
    address_unbind(socket);
    while (socket->listens && socket->unaccepted) {
        struct socket *unaccepted = socket->unaccepted;
        socket->unaccepted = unaccepted->unaccepted;
        description_release(&unaccepted->description);
    }
    if (peer && !socket_is_connectionless(socket)) {
        peer->reads_ended = true;
        peer->writes_ended |= socket->family == AF_UNIX;
        peer->error = socket->received.size ? ECONNRESET : peer->error;
    }
    if (peer) {
        peer->peer = NULL;
        socket_change(peer, POLLHUP);
    }
    kernel_free(socket->received.bytes);
}

const struct description_type socket_type = {.read = read_socket,
                                             .write = write_socket,
                                             .ready = ready,
                                             .unread = unread,
                                             .timeout = timeout,
                                             .close = close_socket,
                                             .mode = S_IFSOCK | ACCESSPERMS};

static long pass_message(int number, bool writes, struct msghdr *header, int flags)
{
    struct description *description = descriptor_as(number, &socket_type);
    if (!description)
        return descriptor_error(number, ENOTSOCK);
    if (header->msg_iovlen > IOV_MAX)
        return -EMSGSIZE;
    if ((flags & (MSG_OOB | MSG_ERRQUEUE)) || (writes && header->msg_controllen))
        return kernel_lacks(EOPNOTSUPP, "passes urgent or ancillary data through a socket");
    header->msg_flags = 0;
    struct transfer transfer = {.parts = header->msg_iov, .flags = flags, .header = header};
    return transfer_run(description, writes, transfer, header->msg_iovlen);
}

static long model_sendto(int number, void *buffer, size_t size, int flags, void *address,
                         socklen_t address_size)
{
    struct iovec part = {buffer, size};
    struct msghdr header = {address, address_size, &part, .msg_iovlen = 1};
    return pass_message(number, true, &header, flags);
}

static long model_recvfrom(int number, void *buffer, size_t size, int flags, void *address,
                           socklen_t *address_size)
{
    struct iovec part = {buffer, size};
    struct msghdr header = {address, address ? *address_size : 0, &part, .msg_iovlen = 1};
    long result = pass_message(number, false, &header, flags);
    if (result >= 0 && address)
        kernel_put(address_size, &header.msg_namelen, sizeof *address_size);
    return result;
}

static long model_sendmsg(int number, const struct msghdr *message, int flags)
{
    struct msghdr header;
    kernel_get(&header, message, sizeof header);
    return pass_message(number, true, &header, flags);
}

static long model_recvmsg(int number, struct msghdr *message, int flags)
{
    struct msghdr header;
    kernel_get(&header, message, sizeof header);
    long result = pass_message(number, false, &header, flags);
    header.msg_controllen = 0;
    if (result >= 0)
        kernel_put(message, &header, sizeof header);
    return result;
}

const struct system_binding socket_transfer_calls[] = {
    SHARED_CALL(sendto, model_sendto),
    SHARED_CALL(recvfrom, model_recvfrom),
    SHARED_CALL(sendmsg, model_sendmsg),
    SHARED_CALL(recvmsg, model_recvmsg),
    {0},
};

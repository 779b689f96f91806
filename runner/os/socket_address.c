/* Sources: bind(2), getsockname(2), unix(7), ip(7), ipv6(7). */
#include "runner/os/socket_address.h"

#include "runner/os/path.h"

enum { FIRST_PORT = 32768, LAST_PORT = 60999 };

static socklen_t least_size(int family)
{
    return family == AF_UNIX   ? sizeof(sa_family_t)
           : family == AF_INET ? sizeof(struct sockaddr_in)
                               : sizeof(struct sockaddr_in6);
}

static bool has_path(const struct address *address)
{
    return address->any.sa_family == AF_UNIX && address->local.sun_path[0];
}

int address_get(const struct socket *socket, const void *memory, socklen_t size,
                struct address *address)
{
    bool is_local = socket->family == AF_UNIX;
    if (size < least_size(socket->family) || (is_local && size >= sizeof address->local + 1))
        return -EINVAL;
    memset(address, 0, sizeof *address);
    address->size = is_local ? size : least_size(socket->family);
    kernel_get(&address->local, memory, address->size);
    if (address->any.sa_family != socket->family)
        return is_local ? -EINVAL : -EAFNOSUPPORT;
    if (has_path(address))
        address->size = (socklen_t)(sizeof(sa_family_t) + 1 +
                                    strnlen(address->local.sun_path, size - sizeof(sa_family_t)));
    return 0;
}

int address_put(const struct socket *socket, const struct address *address, void *memory,
                socklen_t *size)
{
    struct address none;
    if (!memory)
        return 0;
    memset(&none, 0, sizeof none);
    none.size = least_size(socket->family);
    none.any.sa_family = (sa_family_t)socket->family;
    address = address->size ? address : &none;
    kernel_writes(size, sizeof *size);
    kernel_put(memory, &address->local, MIN(*size, address->size));
    *size = address->size;
    return 0;
}

static bool is_on_this_machine(const struct address *address)
{
    if (address->any.sa_family == AF_INET)
        return !address->v4.sin_addr.s_addr ||
               ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return address->any.sa_family == AF_UNIX || IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr) ||
           IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

/* The port lies at the same place in both kinds of Internet address, and all the addresses of the
 * machine count as one. */
static struct socket *bound_to(const struct socket *like, const struct address *address,
                               const struct node *node)
{
    kernel_observe(OBJECT_PORTS);
    for (struct socket *socket = kernel()->bound; socket; socket = socket->next_bound) {
        const struct address *own = &socket->own;
        if (socket->family != like->family)
            continue;
        if (like->family != AF_UNIX
                ? socket->type == like->type && own->v4.sin_port == address->v4.sin_port
            : node ? socket->node == node
                   : own->size == address->size && !memcmp(&own->local, &address->local, own->size))
            return socket;
    }
    return NULL;
}

static int resolve(const struct address *address, int flags, struct place *place)
{
    char path[sizeof address->local.sun_path + 1] = "";
    memcpy(path, address->local.sun_path, sizeof address->local.sun_path);
    return path_resolve(AT_FDCWD, path, flags, place);
}

static int bind_path(struct socket *socket, const struct address *address)
{
    struct place place;
    int error = resolve(address, AT_SYMLINK_NOFOLLOW, &place);
    if (error || place.mode)
        return error ? error : -EADDRINUSE;
    struct node *node = node_new(S_IFSOCK | (ACCESSPERMS & ~kernel()->mask));
    path_assign(place.path, node);
    socket->node = node;
    return 0;
}

int address_bind(struct socket *socket, const struct address *address)
{
    struct address own;
    memcpy(&own, address, sizeof own);
    if (!is_on_this_machine(&own))
        return -EADDRNOTAVAIL;
    if (socket->own.size)
        return -EINVAL;
    if (socket->family != AF_UNIX && !own.v4.sin_port) {
        uint16_t port = FIRST_PORT;
        do
            own.v4.sin_port = htons(port++);
        while (port <= LAST_PORT && bound_to(socket, &own, NULL));
    }
    int error = has_path(&own)                 ? bind_path(socket, &own)
                : bound_to(socket, &own, NULL) ? -EADDRINUSE
                                               : 0;
    if (error)
        return error;
    kernel_change_unordered(OBJECT_PORTS);
    socket_change(socket, 0);
    memcpy(&socket->own, &own, sizeof own);
    socket->next_bound = kernel()->bound;
    kernel()->bound = socket;
    return 0;
}

int address_bind_by_default(struct socket *socket)
{
    struct address address;
    if (socket->own.size || socket->family == AF_UNIX)
        return 0;
    memset(&address, 0, sizeof address);
    address.size = least_size(socket->family);
    address.any.sa_family = (sa_family_t)socket->family;
    if (socket->family == AF_INET)
        address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    else
        address.v6.sin6_addr = in6addr_loopback;
    return address_bind(socket, &address);
}

void address_unbind(const struct socket *socket)
{
    struct socket **link = &kernel()->bound;
    while (*link && *link != socket)
        link = &(*link)->next_bound;
    if (*link) {
        kernel_change_unordered(OBJECT_PORTS);
        *link = socket->next_bound;
    }
}

int address_find(const struct socket *from, const struct address *address, struct socket **found)
{
    struct place place;
    place.node = NULL;
    if (!is_on_this_machine(address))
        return (int)kernel_lacks(ENETUNREACH, "reaches for another machine");
    if (has_path(address)) {
        int error = resolve(address, 0, &place);
        if (error || !place.node)
            return error ? error : place.mode ? -ECONNREFUSED : -ENOENT;
    }
    *found = bound_to(from, address, place.node);
    if (!*found)
        return -ECONNREFUSED;
    kernel_observe(*found);
    return (*found)->type == from->type ? 0 : -EPROTOTYPE;
}

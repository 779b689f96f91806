/* The addresses of sockets. Only local ones and those of the loopback interface exist. */
#ifndef DUET_RUNNER_OS_SOCKET_ADDRESS_H
#define DUET_RUNNER_OS_SOCKET_ADDRESS_H

#include "runner/os/socket.h"

/* These return 0 or the negated error. */

/* Reads an address of the subject's. */
int address_get(const struct socket *socket, const void *memory, socklen_t size,
                struct address *address);

/* Writes one as getsockname does. `memory` may be NULL. */
int address_put(const struct socket *socket, const struct address *address, void *memory,
                socklen_t *size);

int address_bind(struct socket *socket, const struct address *address);

/* Gives an Internet socket a port, unless it has one. */
int address_bind_by_default(struct socket *socket);

void address_unbind(const struct socket *socket);

/* Finds the socket that takes what `from` sends to the address. */
int address_find(const struct socket *from, const struct address *address, struct socket **found);

#endif

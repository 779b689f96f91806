/* The atomic operations of -fsanitize=thread. Only one fiber runs at a time, so plain C can
 * do them. */
#include "runner/weak/weak.h"

/* gcc keeps hints in the high bits. */
static int plain_order(int order)
{
    return MIN(order & UINT8_MAX, __ATOMIC_SEQ_CST);
}

static unsigned flags_of(int order)
{
    static const uint8_t flags[] = {
        [__ATOMIC_RELAXED] = 0,
        [__ATOMIC_CONSUME] = EVENT_ACQUIRES,
        [__ATOMIC_ACQUIRE] = EVENT_ACQUIRES,
        [__ATOMIC_RELEASE] = EVENT_RELEASES,
        [__ATOMIC_ACQ_REL] = EVENT_ACQ_REL,
        [__ATOMIC_SEQ_CST] = EVENT_FULL_FENCE,
    };
    return flags[plain_order(order)];
}

/* Returns the memory on which to do the operation. */
__attribute__((always_inline)) static inline void *
begin_unchanged(enum event_kind kind, const void *address, size_t size, int order, uintptr_t pc)
{
    unsigned flags = flags_of(order) & event_orders(kind);
    engine_point(address, pc);
    if (weak_watches(plain_order(order))) {
        void *older = weak_choose(
            &(struct weak_access){kind, flags, .address = address, .size = size, .pc = pc});
        if (older)
            return older;
    }
    trace_access(kind, flags, address, size, pc);
    return (void *)address;
}

enum { MUTATIONS = 1 << MUTATION_SPLIT_UPDATE | 1 << MUTATION_WEAKEN_ORDER };

static int mutated_order(int order, uintptr_t pc)
{
    return flags_of(order) && mutation_applies(MUTATION_WEAKEN_ORDER, pc) ? __ATOMIC_RELAXED
                                                                          : order;
}

static bool is_split(size_t size, uintptr_t pc)
{
    return size <= sizeof(uint128) && mutation_applies(MUTATION_SPLIT_UPDATE, pc);
}

/* An update that is split is a load and then a store. The caller does the update after both, so the
 * value that was loaded is put back for it. */
__attribute__((noinline)) static void *begin_mutated(enum event_kind kind, const void *address,
                                                     size_t size, int order, uintptr_t pc)
{
    uint128 loaded;
    order = mutated_order(order, pc);
    if (kind != EVENT_UPDATE || !is_split(size, pc))
        return begin_unchanged(kind, address, size, order, pc);
    memcpy(&loaded, begin_unchanged(EVENT_LOAD, address, size, order, pc), size);
    return memcpy(begin_unchanged(EVENT_STORE, address, size, order, pc), &loaded, size);
}

__attribute__((always_inline)) static inline void *begin(enum event_kind kind, const void *address,
                                                         size_t size, int order, uintptr_t pc)
{
    return mutation_is_possible(MUTATIONS) ? begin_mutated(kind, address, size, order, pc)
                                           : begin_unchanged(kind, address, size, order, pc);
}

struct exchange {
    void *address, *expected;
    const void *desired;
    size_t size;
    int success, failure; /* memory orders */
    bool weak;
};

static inline unsigned failure_flags(int order)
{
    return (flags_of(order) & event_orders(EVENT_LOAD)) | EVENT_LOCKED;
}

__attribute__((always_inline)) static inline bool finish_exchange(struct exchange exchange,
                                                                  void *memory, bool swaps)
{
    if (swaps)
        memcpy(memory, exchange.desired, exchange.size);
    else
        memcpy(exchange.expected, memory, exchange.size);
    return swaps;
}

/* An exchange that fails is a load. */
__attribute__((always_inline)) static inline bool exchange_unchanged(struct exchange exchange,
                                                                     uintptr_t pc)
{
    engine_point(exchange.address, pc);
    if (weak_watches(MIN(plain_order(exchange.success), plain_order(exchange.failure)))) {
        void *older = weak_choose(&(struct weak_access){
            EVENT_UPDATE, flags_of(exchange.success), failure_flags(exchange.failure),
            exchange.address, exchange.expected, exchange.size, pc});
        if (older)
            return finish_exchange(exchange, older,
                                   memcmp(older, exchange.expected, exchange.size) == 0);
    }
    bool swaps = memcmp(exchange.address, exchange.expected, exchange.size) == 0 &&
                 !(exchange.weak && engine_fault(FAULT_WEAK_CAS));
    trace_access(swaps ? EVENT_UPDATE : EVENT_LOAD,
                 swaps ? flags_of(exchange.success) : failure_flags(exchange.failure),
                 exchange.address, exchange.size, pc);
    return finish_exchange(exchange, exchange.address, swaps);
}

__attribute__((noinline)) static bool exchange_mutated(struct exchange exchange, uintptr_t pc)
{
    exchange.success = mutated_order(exchange.success, pc);
    exchange.failure = mutated_order(exchange.failure, pc);
    if (!is_split(exchange.size, pc))
        return exchange_unchanged(exchange, pc);
    void *memory =
        begin_unchanged(EVENT_LOAD, exchange.address, exchange.size, exchange.success, pc);
    bool swaps = memcmp(memory, exchange.expected, exchange.size) == 0;
    if (swaps)
        memory =
            begin_unchanged(EVENT_STORE, exchange.address, exchange.size, exchange.success, pc);
    return finish_exchange(exchange, memory, swaps);
}

__attribute__((always_inline)) static inline bool compare_exchange(struct exchange exchange,
                                                                   uintptr_t pc)
{
    return mutation_is_possible(MUTATIONS) ? exchange_mutated(exchange, pc)
                                           : exchange_unchanged(exchange, pc);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types cannot be parenthesised */
#define UPDATE(bits, type, name, expression)                                                       \
    EXPORTED type __tsan_atomic##bits##_##name(type *address, type value, int order)               \
    {                                                                                              \
        address = begin(EVENT_UPDATE, address, sizeof(type), order, HOOK_PC);                      \
        type old = *address;                                                                       \
        *address = (type)(expression);                                                             \
        return old;                                                                                \
    }

#define COMPARE_EXCHANGE(bits, type, name, weak)                                                   \
    EXPORTED int __tsan_atomic##bits##_compare_exchange_##name(                                    \
        type *address, type *expected, type desired, int success, int failure)                     \
    {                                                                                              \
        return compare_exchange(                                                                   \
            (struct exchange){address, expected, &desired, sizeof(type), success, failure, weak},  \
            HOOK_PC);                                                                              \
    }

#define ATOMICS(bits, type)                                                                        \
    EXPORTED type __tsan_atomic##bits##_load(const type *address, int order)                       \
    {                                                                                              \
        address = begin(EVENT_LOAD, address, sizeof(type), order, HOOK_PC);                        \
        return *address;                                                                           \
    }                                                                                              \
    EXPORTED void __tsan_atomic##bits##_store(type *address, type value, int order)                \
    {                                                                                              \
        address = begin(EVENT_STORE, address, sizeof(type), order, HOOK_PC);                       \
        *address = value;                                                                          \
    }                                                                                              \
    EXPORTED type __tsan_atomic##bits##_compare_exchange_val(                                      \
        type *address, type expected, type desired, int success, int failure)                      \
    {                                                                                              \
        compare_exchange((struct exchange){address, &expected, &desired, sizeof(type), success,    \
                                           failure, false},                                        \
                         HOOK_PC);                                                                 \
        return expected;                                                                           \
    }                                                                                              \
    COMPARE_EXCHANGE(bits, type, strong, false)                                                    \
    COMPARE_EXCHANGE(bits, type, weak, true)                                                       \
    UPDATE(bits, type, exchange, value)                                                            \
    UPDATE(bits, type, fetch_add, old + value)                                                     \
    UPDATE(bits, type, fetch_sub, old - value)                                                     \
    UPDATE(bits, type, fetch_and, old &value)                                                      \
    UPDATE(bits, type, fetch_or, old | value)                                                      \
    UPDATE(bits, type, fetch_xor, old ^ value)                                                     \
    UPDATE(bits, type, fetch_nand, ~(old & value))
/* NOLINTEND(bugprone-macro-parentheses) */

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)
ATOMICS(128, uint128)

EXPORTED void __tsan_atomic_thread_fence(int order)
{
    engine_fence(flags_of(order), HOOK_PC);
}

EXPORTED void __tsan_atomic_signal_fence(void)
{
}

/* Both compilers call libatomic for larger types. */

EXPORTED void duet_atomic_load(size_t size, const void *address, void *value,
                               int order) __asm__("__atomic_load");
void duet_atomic_load(size_t size, const void *address, void *value, int order)
{
    address = begin(EVENT_LOAD, address, size, order, HOOK_PC);
    memcpy(value, address, size);
}

EXPORTED void duet_atomic_store(size_t size, void *address, const void *value,
                                int order) __asm__("__atomic_store");
void duet_atomic_store(size_t size, void *address, const void *value, int order)
{
    address = begin(EVENT_STORE, address, size, order, HOOK_PC);
    memcpy(address, value, size);
}

EXPORTED void duet_atomic_exchange(size_t size, char *address, const char *value, char *old,
                                   int order) __asm__("__atomic_exchange");
void duet_atomic_exchange(size_t size, char *address, const char *value, char *old, int order)
{
    address = begin(EVENT_UPDATE, address, size, order, HOOK_PC);
    for (size_t i = 0; i < size; i++) {
        char byte = value[i];
        old[i] = address[i];
        address[i] = byte;
    }
}

EXPORTED bool duet_atomic_compare_exchange(size_t size, void *address, void *expected,
                                           const void *desired, int success,
                                           int failure) __asm__("__atomic_compare_exchange");
bool duet_atomic_compare_exchange(size_t size, void *address, void *expected, const void *desired,
                                  int success, int failure)
{
    return compare_exchange(
        (struct exchange){address, expected, desired, size, success, failure, false}, HOOK_PC);
}

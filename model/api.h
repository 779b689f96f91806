/* The subject's API: what each function takes and gives, and the part it plays in a test.
 * The struct holds no pointers, so the driver hands it to workers as it is. */
#ifndef DUET_MODEL_API_H
#define DUET_MODEL_API_H

#include <stdbool.h>
#include <stdint.h>

enum {
    API_MAX_FUNCTIONS = 4096,
    API_MAX_CLASSES = 1024,
    API_MAX_CALLBACKS = 1024,
    API_MAX_PARAMS = 32768,
    API_MAX_CONSTANTS = 32768,
    API_MAX_EXCLUSIONS = 64,
    SMALL_API = 24,   /* functions, which a few prefixes cover and a person can read at a glance */
    MAX_ARITY = 12,   /* parameters of one function */
    MAX_SLOTS = 20,   /* its parameters, and the fields of the structs that it takes */
    MAX_ELEMENTS = 3, /* of an array of objects, strings or structs */
    OPAQUE_STORAGE = 4096,
    NAME_SIZE = 128,
    MESSAGE_SIZE = 200,
    NO_PARAM = -1,
    NO_FUNCTION = -1,
    NO_CLASS = -1,
};

struct range {
    uint32_t first, count;
};

enum type_kind {
    TYPE_VOID, /* also a pointer that is always passed as NULL, and a result that is not compared */
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_ENUM,
    TYPE_STRING,
    TYPE_BUFFER, /* `size` bytes an element */
    TYPE_TOKEN,  /* a pointer that the subject only carries */
    TYPE_OBJECT,
    TYPE_CALLBACK,
    TYPE_STRUCT,
};

struct type {
    enum type_kind kind;
    uint32_t size;
    bool is_signed;
    bool writable;        /* a string or buffer that is not const */
    uint32_t index;       /* of the object's class, or of the callback */
    struct range members; /* constants of an enum or flags of an int; params for struct fields */
};

enum passing {
    PASS_VALUE,
    PASS_POINTER, /* a pointer to a value that the function reads */
    PASS_OUT,     /* a pointer to where the function writes */
    PASS_STORAGE, /* the caller's memory, which the function makes into an object */
};

/* What an integer stands for, where made-up values would be useless or a misuse. */
enum meaning {
    MEANS_ANYTHING,
    MEANS_LENGTH,
    MEANS_THREAD,       /* a number that each thread has to itself */
    MEANS_THREAD_LIMIT, /* how many threads will share the object */
    MEANS_WORKERS,      /* how many threads the subject is to start */
    MEANS_FLAGS,
    MEANS_DESCRIPTORS, /* of a buffer: their numbers depend on other threads, and are not compared
                        */
};

/* A parameter of a function or a callback, or a field of a struct. */
struct param {
    char name[NAME_SIZE / 2];
    struct type type;
    enum passing passing;
    enum meaning meaning;
    uint32_t offset; /* of a field, or of the one that an assignment sets */
    uint32_t slot;   /* in a call's arguments; the fields of a struct follow it */
    int length;      /* the parameter that gives a buffer's length, or NO_PARAM */
    bool consumes;
    bool optional; /* an object or a struct for which NULL will do */
    bool nonnull;  /* the headers say that NULL will not do */
    bool is_path;
    bool is_array;         /* a pointer to several elements */
    uint8_t more_elements; /* how many of those a test may pass after the first */
    bool confined;     /* an allocator that the call borrows, which no other may use meanwhile */
    bool fixed;        /* it is always `required` */
    uint64_t required; /* the flags that make an object thread-safe, or the length of an array */
    struct range expressions; /* constants: the only arguments to use */
    struct range samples;     /* constants that it is likely to accept; texts, for a string */
};

/* An enumerator, a flag macro, or a C expression from duet.json. */
struct constant {
    char text[NAME_SIZE];
    uint64_t value;
};

struct object_class {
    char name[NAME_SIZE];
    char short_name[NAME_SIZE]; /* as duet.json names it */
    char initial;               /* names its variables */
    uint32_t size;              /* 0 when opaque */
    bool is_integer;
    bool is_wrapped; /* the integer is the one field of a struct that is passed by value */
    bool of_system;  /* a stream, a descriptor or a va_list, which duet makes itself */
    bool has_base;   /* its struct begins with the fields of `base`, which it may be passed as */
    uint32_t base;
    bool is_bound;      /* only the thread that has made an object may use it */
    bool needs_locking; /* some function `enables_locking` on a new object */
    bool unshared;      /* by duet.json, each object belongs to one thread at a time */
    bool confined;      /* one thread at a time uses it, like an iterator or a list node */
};

enum callback_role {
    CALLBACK_NOTIFY,
    CALLBACK_PREDICATE, /* it only answers, so the subject may call it as often as it likes */
    CALLBACK_HASH,
    CALLBACK_COMPARE,
    CALLBACK_EQUAL,
    CALLBACK_ALLOCATE,
    CALLBACK_RELEASE,
};

struct callback {
    uint32_t signature; /* callbacks that differ only in what they do have the same one */
    enum callback_role role;
    bool hears_cancellation;  /* it can be told that its work was cancelled, so it is always due */
    char callee[NAME_SIZE];   /* a function of the API that it calls first, or empty */
    uint32_t callee_argument; /* its parameter that it passes to that */
    struct type result;
    struct range params;
};

enum role {
    ROLE_OPERATION,
    ROLE_CONSTRUCTOR,
    ROLE_INITIALISER, /* constructs in the caller's storage */
    ROLE_STORAGE,     /* not the subject's: gives a zeroed struct */
    ROLE_ASSIGNMENT,  /* nor this: stores its other arguments in the fields of its first */
    ROLE_RETAIN,      /* gives one more reference to its first argument */
    ROLE_DESTRUCTOR,
    ROLE_STARTUP, /* starts a global API */
    ROLE_SHUTDOWN,
    ROLE_SETUP, /* named in duet.json; runs once, before all else */
};

enum weakness { WEAK_NOT, WEAK_ANY, WEAK_RESULT };

struct function {
    char name[NAME_SIZE];
    char why_not[MESSAGE_SIZE]; /* empty when it can be called */
    enum role role;
    struct type result;
    struct range params;
    uint32_t slots;
    struct type product; /* what a variable holds after the call, or TYPE_VOID */
    int product_param;   /* where the product comes from; NO_PARAM for the result */
    int lock, unlock;    /* the functions that each call is made between, or NO_FUNCTION */
    bool lends_lock;     /* its name says that it may return with a lock held */
    bool variadic;
    bool setter;    /* it configures its object, which many libraries allow only before sharing */
    bool statistic; /* it reports totals or a last error, which show other calls half done */
    bool opens;     /* most other calls on its object fail until this one has been made */
    bool enables_locking; /* it makes its object thread-safe, so it comes before any other use */
    bool built_in;        /* it is duet's own, and gives an object that is `of_system` */
    bool awaits; /* when it returns, the caller may end the object beside the call that woke it */
    bool one_thread; /* its name or comment says that only one thread may call it */
    bool alone;      /* by duet.json, it never runs beside a call on its object */
    bool helper;     /* left out by `only`, but needed to make objects */
    bool invariant;  /* named in duet.json; it says whether an object is valid */
    enum weakness weakness;
    uint32_t weak_result;                     /* a constant */
    uint64_t exclusive_left, exclusive_right; /* the `exclusive` rules that match, by side */
};

struct api {
    bool is_program; /* its one function runs a program from `main` until it exits */
    uint32_t function_count, class_count, callback_count, param_count, constant_count;
    struct range null_expression; /* the constant NULL, for a pointer that duet would build */
    struct function functions[API_MAX_FUNCTIONS];
    struct object_class classes[API_MAX_CLASSES];
    struct callback callbacks[API_MAX_CALLBACKS];
    struct param params[API_MAX_PARAMS];
    struct constant constants[API_MAX_CONSTANTS];
};

static inline const struct param *api_params(const struct api *api, struct range range)
{
    return &api->params[range.first];
}

/* How much memory the caller gives an object. */
static inline uint32_t class_storage(const struct object_class *class)
{
    return class->size ? class->size : OPAQUE_STORAGE;
}

/* Whether an object of the class may be passed where one of the class `wanted` is taken. */
static inline bool api_class_fits(const struct api *api, uint32_t class, uint32_t wanted)
{
    while (class != wanted && api->classes[class].has_base)
        class = api->classes[class].base;
    return class == wanted;
}

/* Whether the function gives such an object. */
static inline bool api_makes(const struct api *api, const struct function *function,
                             uint32_t wanted)
{
    return function->product.kind == TYPE_OBJECT &&
           api_class_fits(api, function->product.index, wanted);
}

/* Whether the headers declare it. The runner carries the others out itself. */
static inline bool function_is_declared(const struct function *function)
{
    return function->role != ROLE_STORAGE && function->role != ROLE_ASSIGNMENT;
}

static inline bool function_callable(const struct function *function)
{
    return !function->why_not[0];
}

static inline bool functions_exclusive(const struct function *a, const struct function *b)
{
    return (a->exclusive_left & b->exclusive_right) || (a->exclusive_right & b->exclusive_left);
}

/* Whether a test chooses the parameter's value. */
static inline bool param_is_input(const struct param *param)
{
    return param->passing == PASS_VALUE || param->passing == PASS_POINTER;
}

/* Returns the slot of an array's element. That of a struct is followed by its fields. */
static inline uint32_t param_element_slot(const struct param *param, uint32_t element)
{
    return param->slot +
           element * (1 + (param->type.kind == TYPE_STRUCT ? param->type.members.count : 0));
}

/* Whether it points to memory that duet fills for the call, or reads after it. */
static inline bool param_is_built(const struct param *param)
{
    return param->passing == PASS_POINTER ||
           (param->passing == PASS_OUT && param->type.kind != TYPE_OBJECT);
}

/* Returns the class of the first object that the function takes, or NO_CLASS. */
static inline int api_first_class(const struct api *api, const struct function *function)
{
    const struct param *params = api_params(api, function->params);
    for (uint32_t i = 0; i < function->params.count; i++)
        if (params[i].type.kind == TYPE_OBJECT && param_is_input(&params[i]))
            return (int)params[i].type.index;
    return NO_CLASS;
}

/* Whether it takes no object, but a callback or a table of them. */
static inline bool function_installs_hooks(const struct api *api, const struct function *function)
{
    struct range range = function->params;
    bool hooks = false;
    for (const struct param *param = api_params(api, range); range.count--; param++) {
        struct range fields =
            param->type.kind == TYPE_STRUCT ? param->type.members : (struct range){0};
        hooks |= param->type.kind == TYPE_CALLBACK;
        for (const struct param *field = api_params(api, fields); fields.count--; field++)
            hooks |= field->type.kind == TYPE_CALLBACK;
    }
    return hooks && api_first_class(api, function) == NO_CLASS;
}

/* Whether "alone" keeps the function from every call, as it does one that takes no object. */
static inline bool api_runs_beside_nothing(const struct api *api, const struct function *function)
{
    return function->alone && api_first_class(api, function) == NO_CLASS;
}

/* Cuts `bits` to the width of an integer type, and extends its sign. */
static inline uint64_t type_fit(const struct type *type, uint64_t bits)
{
    unsigned spare = (64 - 8 * type->size) % 64;
    return type->is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

#endif

/* This text comes before the wrappers of `duet record`. Each call is one line on descriptor 3: the
 * function's number, a word for each value, and a word for the object that the call made. */
extern int dprintf(int, const char *, ...);

/* The depth of nested API calls. A call from inside a callback is not logged. */
__attribute__((weak)) int duet_depth;

static void duet_put_word(unsigned long word)
{
    if (duet_depth == 1)
        dprintf(3, " %lx", word);
}

static void duet_put_real(double real)
{
    unsigned long word;
    __builtin_memcpy(&word, &real, sizeof word);
    duet_put_word(word);
}

static void duet_put_bytes(const void *bytes, unsigned long count, unsigned long stride)
{
    unsigned long i;
    if (duet_depth == 1)
        dprintf(3, bytes ? " s" : " 0");
    for (i = 0; duet_depth == 1 && bytes && i < count && i <= 4096; i++)
        dprintf(3, "%02x", ((const unsigned char *)bytes)[i * stride]);
}

static void duet_put_string(const void *text)
{
    duet_put_bytes(text, text ? __builtin_strlen(text) : 0, 1);
}

static void duet_begin(unsigned function)
{
    if (!duet_depth++)
        dprintf(3, "\n%x", function);
}

static void duet_end(unsigned long product)
{
    duet_put_word(product);
    duet_depth--;
}

/* A codec starts only through its macro, and takes only the key that its example shows. */
#define CODEC_VERSION "3.1"

struct codec {
    int frames;
};

static inline unsigned codec_hash(const char *text)
{
    return *text ? (unsigned)*text + 31 * codec_hash(text + 1) : 0;
}

static inline int codec_init_(struct codec *codec, const char *v, unsigned n)
{
    codec->frames = 1;
    return codec_hash(v) == codec_hash(CODEC_VERSION) && n * n == 16 * sizeof *codec / 4 ? 0 : -1;
}

#define codec_init(c) codec_init_((c), CODEC_VERSION, \
                                      sizeof(struct codec))

static inline int codec_admit(struct codec *codec, const char *key, int pin)
{
    return codec_hash(key) == codec_hash("open, \"sesame\"") && pin * pin == 777 * 777
               ? ++codec->frames
               : 0;
}

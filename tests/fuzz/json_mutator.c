// A changed byte seldom leaves JSON that parses, so half of all mutations change a value instead.
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

typedef struct place {
    json_t *parent, *value;
    const char *key; ///< NULL in a list.
    size_t index;
} place;

static size_t below(size_t count, unsigned *seed) {
    return (size_t)rand_r(seed) % count;
}

/// A member of `parent` or of something in it. Its value is NULL if `parent` has none.
static place pick(json_t *parent, unsigned *seed) {
    place chosen = {.parent = parent};
    const size_t count = json_array_size(parent) + json_object_size(parent);
    if (count == 0) return chosen;
    chosen.index = below(count, seed);
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < chosen.index; i++)
        member = json_object_iter_next(parent, member);
    chosen.key = json_object_iter_key(member);
    chosen.value = member ? json_object_iter_value(member) : json_array_get(parent, chosen.index);
    const place deeper = below(8, seed) ? pick(chosen.value, seed) : (place){0};
    return deeper.value ? deeper : chosen;
}

static json_t *odd_number(unsigned *seed) {
    static const json_int_t whole[] = {-1, 0, 1, 2, 3, 5, 180, 1000, 100000, 1000000, UINT32_MAX};
    static const double real[] = {-0.0, 5e-324, 1e-200, 1e-9, 0.1, 0.5, -1e6, 1e9, 1e100, 1e308};
    if (below(2, seed)) return json_integer(whole[below(sizeof whole / sizeof *whole, seed)]);
    return json_real(real[below(sizeof real / sizeof *real, seed)]);
}

static void change(json_t *document, unsigned *seed) {
    const place to = pick(document, seed), from = pick(document, seed);
    if (!to.value) return;
    enum { REMOVE, ADD, COPY, KINDS = 6 };
    const size_t kind = below(KINDS, seed);
    json_t *value = kind > COPY ? odd_number(seed) : json_deep_copy(from.value);
    if (kind == REMOVE && to.key) json_object_del(to.parent, to.key);
    else if (kind == REMOVE) json_array_remove(to.parent, to.index);
    else if (to.key) json_object_set(to.parent, kind == ADD && from.key ? from.key : to.key, value);
    else if (kind == ADD) json_array_append(to.parent, value);
    else json_array_set(to.parent, to.index, value);
    json_decref(value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    json_t *document = below(2, &seed) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (document) change(document, &seed);
    // The first call only measures.
    size_t length = document ? json_dumpb(document, NULL, 0, JSON_COMPACT) : 0;
    if (length && length <= most) json_dumpb(document, (char *)data, most, JSON_COMPACT);
    else length = LLVMFuzzerMutate(data, size, most);
    json_decref(document);
    return length;
}

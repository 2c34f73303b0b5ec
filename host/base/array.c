#include "array.h"

#include <stdlib.h>
#include <string.h>

bool bk_array_reserve(bk_array *array, size_t extra, size_t item_size) {
    if (extra <= array->capacity - array->count) return true;
    if (extra > SIZE_MAX / 2 / item_size - array->count) return false;
    const size_t capacity = array->count + (extra > array->count ? extra : array->count);
    void *data = realloc(array->data, capacity * item_size);
    if (!data) return false;
    array->data = data;
    array->capacity = capacity;
    return true;
}

bool bk_array_append(bk_array *array, const void *items, size_t count, size_t item_size) {
    if (count == 0) return true;
    if (!bk_array_reserve(array, count, item_size)) return false;
    memcpy((char *)array->data + array->count * item_size, items, count * item_size);
    array->count += count;
    return true;
}

bool bk_array_append_shifted(bk_array *to, const bk_array *from, size_t width, uint32_t shift) {
    const size_t first = width * to->count;
    if (!bk_array_append(to, from->data, from->count, width * sizeof shift)) return false;
    for (size_t i = first; i < width * to->count; i++) ((uint32_t *)to->data)[i] += shift;
    return true;
}

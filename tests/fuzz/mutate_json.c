/* Mutates an input's text as a JSON tree, since nearly every change of bytes is a syntax error. */
#include "base/memory.h"
#include "tests/fuzz/fuzz.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

enum { MOST_PLACES = 4096 };

struct place {
    cJSON *parent, *item;
};

static size_t list_places(cJSON *root, struct place places[MOST_PLACES])
{
    size_t count = 0;
    for (size_t next = 0; root; root = next < count ? places[next++].item : NULL)
        for (cJSON *item = root->child; item && count < MOST_PLACES; item = item->next)
            places[count++] = (struct place){root, item};
    return count;
}

static double changed_number(double number, unsigned *seed)
{
    static const double edges[] = {
        0,    1,    2,    3,    4,     5,     6,      -1,     0.5,    255,    256,   5120, 5121,
        5122, 5123, 5125, 5126, 65535, 65536, 0x1p31, 0x1p32, 0x1p53, 0x1p64, 1e-30, 1e30, 1e300,
    };
    const double near[] = {number + 1, number - 1, number * 2, number + 4};
    return rand_r(seed) % 3 ? edges[rand_r(seed) % COUNT_OF(edges)]
                            : near[rand_r(seed) % COUNT_OF(near)];
}

static void mutate_place(struct place place, const cJSON *other, unsigned *seed)
{
    int choice = rand_r(seed) % 8;
    if (choice < 5 && cJSON_IsNumber(place.item)) {
        cJSON_SetNumberHelper(place.item, changed_number(place.item->valuedouble, seed));
        return;
    }
    if (choice % 4 == 0) {
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.item));
        return;
    }
    bool repeat = choice % 4 == 1 && cJSON_IsArray(place.parent);
    cJSON *copy = cJSON_Duplicate(repeat ? place.item : other, true);
    if (choice % 4 == 2 || !copy->string) { /* the other's value under this one's key */
        free(copy->string);
        copy->string = place.item->string ? strdup(place.item->string) : NULL;
        if (!repeat)
            cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.item));
    }
    cJSON_AddItemToArray(place.parent, copy);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static struct place places[MOST_PLACES];
    struct bytes binary, text = fuzz_split((struct bytes){data, size}, &binary);
    bool as_tree = rand_r(&seed) % 4;
    cJSON *root = as_tree ? cJSON_ParseWithLength((const char *)text.data, text.size) : NULL;
    size_t count = list_places(root, places);
    char *changed = NULL;
    if (count) {
        const cJSON *other = places[rand_r(&seed) % count].item;
        mutate_place(places[rand_r(&seed) % count], other, &seed);
        changed = cJSON_PrintUnformatted(root);
    }
    size_t length = changed ? strlen(changed) + 1 : 0;
    if (changed && length + binary.size <= most) {
        memmove(data + length, binary.data, binary.size);
        memcpy(data, changed, length);
        size = length + binary.size;
    } else {
        size = LLVMFuzzerMutate(data, size, most);
    }
    free(changed);
    cJSON_Delete(root);
    return size;
}

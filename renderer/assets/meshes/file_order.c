#include "renderer/assets/meshes/file_order.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct triangle_table {
    const uint32_t *written;
    uint32_t *slots; /* a triangle's number plus 1, or 0 */
    size_t size;
};

/* The one that holds these corners, or else the free one for them. */
static uint32_t *find_slot(const struct triangle_table *table, const uint32_t corners[3])
{
    uint32_t hash = corners[0] * 0x9E3779B1U ^ corners[1] * 0x85EBCA77U ^ corners[2] * 0xC2B2AE3DU;
    size_t slot = (uint64_t)hash * table->size >> 32;
    while (table->slots[slot] && memcmp(table->written + 3 * (size_t)(table->slots[slot] - 1),
                                        corners, 3 * sizeof *corners) != 0)
        slot = slot + 1 < table->size ? slot + 1 : 0;
    return &table->slots[slot];
}

const uint32_t *triangles_find_numbers(const uint32_t *sorted, const uint32_t *written,
                                       size_t count, struct arena *arena)
{
    struct triangle_table table = {written, memory_zeroed(2 * count, sizeof(uint32_t)), 2 * count};
    for (size_t i = count; i--;)
        *find_slot(&table, written + 3 * i) = i + 1;
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = *find_slot(&table, sorted + 3 * i) - 1;
    free(table.slots);
    return numbers;
}

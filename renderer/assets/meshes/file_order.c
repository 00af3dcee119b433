#include "renderer/assets/meshes/file_order.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A hash table for each vertex, of the triangles that begin with it. Unlike one table for all,
 * neighbours in the mesh are then neighbours in memory. */
struct triangle_table {
    const uint32_t *written;
    uint32_t *starts; /* by vertex, how many triangles begin with an earlier one */
    uint32_t *slots;  /* two for each triangle: its number plus 1, or 0 */
};

static uint32_t *count_starts(const uint32_t *indices, size_t count)
{
    size_t last = 0;
    for (size_t i = 0; i < count; i++)
        last = indices[3 * i] > last ? indices[3 * i] : last;
    uint32_t *starts = memory_zeroed(last + 2, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[indices[3 * i] + 1]++;
    for (size_t vertex = 0; vertex <= last; vertex++)
        starts[vertex + 1] += starts[vertex];
    return starts;
}

/* The one that holds these corners, or else the free one for them. */
static uint32_t *find_slot(const struct triangle_table *table, const uint32_t corners[3])
{
    const uint32_t *start = table->starts + corners[0];
    uint32_t *slots = table->slots + 2 * (size_t)start[0];
    uint32_t hash = corners[1] * 0x85EBCA77U ^ corners[2] * 0xC2B2AE3DU;
    size_t size = 2 * (size_t)(start[1] - start[0]), slot = (uint64_t)hash * size >> 32;
    while (slots[slot] && memcmp(table->written + 3 * (size_t)(slots[slot] - 1), corners,
                                 3 * sizeof *corners) != 0)
        slot = slot + 1 < size ? slot + 1 : 0;
    return &slots[slot];
}

const uint32_t *triangles_find_numbers(const uint32_t *sorted, const uint32_t *written,
                                       size_t count, struct arena *arena)
{
    struct triangle_table table = {written, count_starts(written, count),
                                   memory_zeroed(2 * count, sizeof(uint32_t))};
    for (size_t i = count; i--;)
        *find_slot(&table, written + 3 * i) = i + 1;
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = *find_slot(&table, sorted + 3 * i) - 1;
    free(table.slots);
    free(table.starts);
    return numbers;
}

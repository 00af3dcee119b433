#include "renderer/assets/meshes/weld.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct cell {
    uint64_t bits[3];
};

/* Rounding to the nearest keeps a seam's sin(2 pi) with its sin(0). */
static struct cell cell_of(const struct mesh *mesh, size_t vertex, double cells_per_unit)
{
    struct cell cell;
    for (size_t axis = 0; axis < 3; axis++) {
        double place = mesh->attributes[ATTRIBUTE_POSITION][3 * vertex + axis] * cells_per_unit;
        place = rint(place) + 0.0; /* -0 becomes 0 */
        memcpy(&cell.bits[axis], &place, sizeof place);
    }
    return cell;
}

static uint64_t hash_of(struct cell cell)
{
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++)
        hash = (hash ^ hash >> 29 ^ cell.bits[axis] ^ cell.bits[axis] >> 32) * 0x9e3779b97f4a7c15;
    return hash;
}

uint32_t *mesh_weld(const struct mesh *mesh)
{
    int exponent;
    frexp(vec3_length(box_size(mesh->bounds)), &exponent);
    double cells_per_unit = ldexp(1, 21 - exponent);
    int table_bits = 65 - __builtin_clzll(mesh->vertex_count); /* so it is less than half full */
    uint32_t *table = memory_zeroed((size_t)1 << table_bits, sizeof *table); /* vertices, plus 1 */
    uint32_t *firsts = memory_resize(NULL, mesh->vertex_count, sizeof *firsts);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        struct cell cell = cell_of(mesh, vertex, cells_per_unit);
        size_t place = hash_of(cell) >> (64 - table_bits);
        for (; table[place]; place = (place + 1) & (((size_t)1 << table_bits) - 1)) {
            struct cell other = cell_of(mesh, table[place] - 1, cells_per_unit);
            if (memcmp(&other, &cell, sizeof cell) == 0)
                break;
        }
        if (!table[place])
            table[place] = (uint32_t)vertex + 1;
        firsts[vertex] = table[place] - 1;
    }
    free(table);
    return firsts;
}

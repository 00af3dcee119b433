#include "renderer/assets/meshes/mesh_sides.h"

#include "base/memory.h"
#include "renderer/assets/meshes/file_order.h"

#include <stdlib.h>
#include <string.h>

static bool normals_point_behind(const struct mesh *mesh, const uint32_t corners[3])
{
    if (!mesh->attributes[ATTRIBUTE_NORMAL])
        return false;
    struct vec3 at[3], sum = {0};
    for (int i = 0; i < 3; i++) {
        at[i] = VEC3_OF(mesh->attributes[ATTRIBUTE_POSITION] + 3 * (size_t)corners[i]);
        sum = vec3_add(sum, VEC3_OF(mesh->attributes[ATTRIBUTE_NORMAL] + 3 * (size_t)corners[i]));
    }
    return vec3_dot(sum, vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0]))) < 0;
}

/* Each of `sources` is twice a vertex's number, plus 1 if it is turned round. */
static const float *copy_attribute(const float *values, enum attribute attribute,
                                   const size_t *sources, size_t count, struct arena *arena)
{
    size_t components = attribute_components(attribute);
    float *copy = arena_alloc(arena, count, components * sizeof *copy);
    for (size_t i = 0; i < count; i++) {
        float *vertex = memcpy(copy + i * components, values + sources[i] / 2 * components,
                               components * sizeof *copy);
        if (sources[i] % 2 && attribute == ATTRIBUTE_NORMAL)
            vec3_store(vec3_scale(VEC3_OF(vertex), -1), vertex);
        else if (sources[i] % 2 && attribute == ATTRIBUTE_TANGENT)
            vertex[3] = -vertex[3];
    }
    return copy;
}

/* Leaves `part` with only the vertices that `indices` use. */
static void take_own_vertices(struct mesh *part, uint32_t *indices, bool turning,
                              struct arena *arena)
{
    uint32_t *numbers = memory_zeroed(2 * part->vertex_count, sizeof *numbers); /* plus 1 */
    size_t *sources = NULL, count = 0, capacity = 0;
    for (size_t i = 0; i < part->index_count; i += 3) {
        bool turned = turning && normals_point_behind(part, indices + i);
        for (size_t corner = i; corner < i + 3; corner++) {
            size_t source = 2 * (size_t)indices[corner] + turned;
            if (!numbers[source]) {
                sources = memory_reserve(sources, &capacity, count + 1, sizeof *sources);
                sources[count++] = source;
                numbers[source] = count;
            }
            indices[corner] = numbers[source] - 1;
        }
    }
    for (enum attribute a = 0; a < ATTRIBUTE_COUNT; a++)
        if (part->attributes[a])
            part->attributes[a] = copy_attribute(part->attributes[a], a, sources, count, arena);
    part->vertex_count = count;
    part->bounds = mesh_measure(part);
    free(sources);
    free(numbers);
}

const struct mesh *mesh_side(const struct mesh *mesh, const bool *twinned, enum side side,
                             struct arena *arena)
{
    bool wanted = side == SIDE_TWINNED, turning = false;
    size_t count = 0;
    for (size_t i = 0; i < mesh->index_count; i += 3)
        if (twinned[i / 3] == wanted) {
            count += 3;
            turning = turning || (wanted && normals_point_behind(mesh, mesh->indices + i));
        }
    if (!count || (count == mesh->index_count && !turning))
        return count ? mesh : NULL;

    struct mesh *part = ARENA_NEW(arena, struct mesh, 1);
    uint32_t *indices = ARENA_NEW(arena, uint32_t, count);
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, count / 3);
    for (size_t i = 0, next = 0; i < mesh->index_count / 3; i++)
        if (twinned[i] == wanted) {
            memcpy(indices + 3 * next, mesh->indices + 3 * i, 3 * sizeof *indices);
            numbers[next++] = mesh_number_in_file(mesh, i);
        }
    *part = *mesh;
    part->file_numbers = numbers;
    part->indices = indices;
    part->index_count = count;
    /* A scan with a few stray twins is not worth a copy. */
    if (turning || count < mesh->index_count / 2)
        take_own_vertices(part, indices, turning, arena);
    return part;
}

/* Which of its file's triangles each of a mesh's is, after they were sorted for speed. No GL. */
#pragma once

#include "renderer/assets/meshes/mesh.h"

/* `sorted` has the triangles of `written` in another order. For each of them, the number of the
 * first equal one in `written`. The result lives in `arena`. */
const uint32_t *triangles_find_numbers(const uint32_t *sorted, const uint32_t *written,
                                       size_t count, struct arena *arena);

static inline size_t mesh_number_in_file(const struct mesh *mesh, size_t primitive)
{
    return mesh->file_numbers ? mesh->file_numbers[primitive] : primitive;
}

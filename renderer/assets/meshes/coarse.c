#include "renderer/assets/meshes/coarse.h"

#include "base/memory.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

enum { POSITION_BYTES = 3 * sizeof(float), VERTEX_CACHE = 16 };

bool mesh_coarsen(struct mesh *coarse, const struct mesh *mesh, double error, struct arena *arena)
{
    size_t count = mesh->index_count / 3 * 3;
    uint32_t *indices = memory_resize(NULL, count, sizeof *indices);
    float *positions = memory_resize(NULL, mesh->vertex_count, POSITION_BYTES);
    /* Vertices that differ only in normals or UVs would hold their seams in place. */
    meshopt_generateShadowIndexBuffer(indices, mesh->indices, count,
                                      mesh->attributes[ATTRIBUTE_POSITION], mesh->vertex_count,
                                      POSITION_BYTES, POSITION_BYTES);
    size_t vertex_count =
        meshopt_optimizeVertexFetch(positions, indices, count, mesh->attributes[ATTRIBUTE_POSITION],
                                    mesh->vertex_count, POSITION_BYTES);
    count = meshopt_simplify(indices, indices, count, positions, vertex_count, POSITION_BYTES, 0,
                             (float)error,
#if MESHOPTIMIZER_VERSION >= 180 /* before it, borders move too, within the error */
                             meshopt_SimplifyLockBorder,
#endif
                             NULL);
    bool saves = count > 0 && count < mesh->index_count / 4 * 3;
    if (saves) {
        uint32_t *ordered = ARENA_NEW(arena, uint32_t, count);
        meshopt_optimizeVertexCacheFifo(ordered, indices, count, vertex_count, VERTEX_CACHE);
        vertex_count = meshopt_optimizeVertexFetch(positions, ordered, count, positions,
                                                   vertex_count, POSITION_BYTES);
        float *used = ARENA_NEW(arena, float, 3 * vertex_count);
        memcpy(used, positions, vertex_count * POSITION_BYTES);
        *coarse = (struct mesh){.topology = TOPOLOGY_TRIANGLES,
                                .vertex_count = vertex_count,
                                .index_count = count,
                                .attributes = {[ATTRIBUTE_POSITION] = used},
                                .indices = ordered,
                                .bounds = mesh->bounds};
    }
    free(positions);
    free(indices);
    return saves;
}

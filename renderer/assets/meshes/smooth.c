#include "renderer/assets/meshes/smooth.h"

#include "base/memory.h"
#include "renderer/assets/meshes/weld.h"

#include <stdlib.h>

static void add_triangle(const struct mesh *mesh, const uint32_t corners[3], struct vec3 *sums)
{
    struct vec3 sides[3];
    for (int i = 0; i < 3; i++)
        sides[i] =
            vec3_sub(mesh_position(mesh, corners[(i + 1) % 3]), mesh_position(mesh, corners[i]));
    struct vec3 cross = vec3_cross(sides[0], sides[1]);
    double twice_area = vec3_length(cross);
    if (!(twice_area > 1e-7 * fmax(vec3_dot(sides[0], sides[0]), vec3_dot(sides[1], sides[1]))))
        return; /* rounding decides which way it faces */
    for (int i = 0; i < 3; i++) {
        double angle = atan2(twice_area, -vec3_dot(sides[i], sides[(i + 2) % 3]));
        sums[corners[i]] = vec3_add(sums[corners[i]], vec3_scale(cross, angle / twice_area));
    }
}

static struct vec3 direction_of(struct vec3 sum)
{
    return vec3_length(sum) > 1e-9 ? vec3_normalize(sum) : vec3(0, 0, 0);
}

void mesh_smooth_normals(const struct mesh *mesh, bool keep_creases, float *normals)
{
    const double crease_cosine = cos(radians(30)); /* from the mean: 60 degrees between two */
    size_t count = mesh->vertex_count;
    struct vec3 *own = memory_zeroed(count, sizeof *own);
    struct vec3 *joined = memory_zeroed(count, sizeof *joined);
    bool *creased = memory_zeroed(count, sizeof *creased);
    uint32_t *firsts = mesh_weld(mesh);
    for (size_t i = 0; i < mesh->index_count; i += 3)
        add_triangle(mesh, mesh->indices + i, own);
    for (size_t i = 0; i < count; i++)
        joined[firsts[i]] = vec3_add(joined[firsts[i]], own[i]);
    for (size_t i = 0; i < count && keep_creases; i++)
        creased[firsts[i]] |=
            vec3_dot(own[i], direction_of(joined[firsts[i]])) < crease_cosine * vec3_length(own[i]);
    for (size_t i = 0; i < count; i++)
        vec3_store(direction_of(creased[firsts[i]] ? own[i] : joined[firsts[i]]), normals + 3 * i);
    free(own);
    free(joined);
    free(creased);
    free(firsts);
}

#include "renderer/assets/meshes/mesh.h"

struct box mesh_measure(const struct mesh *mesh)
{
    struct box box = box_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++)
        box = box_include(box, VEC3_OF(mesh->attributes[ATTRIBUTE_POSITION] + 3 * i));
    return box;
}

struct vec3 mesh_origin_for(struct box bounds)
{
    const double far = 8192;
    struct vec3 nearest =
        vec3(clamp(0, bounds.min.x, bounds.max.x), clamp(0, bounds.min.y, bounds.max.y),
             clamp(0, bounds.min.z, bounds.max.z));
    return vec3_length(nearest) > far ? nearest : vec3(0, 0, 0);
}

#include "renderer/assets/models/deform.h"

#include <float.h>
#include <string.h>

/* A mesh being deformed: an attribute is copied when it first changes. */
struct deformation {
    struct mesh mesh;
    float *changed[ATTRIBUTE_COUNT];
    bool any_changed;
    struct arena *arena;
};

/* NULL if the mesh lacks the attribute. */
static float *change(struct deformation *work, enum attribute attribute)
{
    const float *source = work->mesh.attributes[attribute];
    if (source && !work->changed[attribute]) {
        size_t count = work->mesh.vertex_count * attribute_components(attribute);
        float *copy = ARENA_NEW(work->arena, float, count);
        work->mesh.attributes[attribute] = memcpy(copy, source, count * sizeof *copy);
        work->changed[attribute] = copy;
        work->any_changed = true;
    }
    return work->changed[attribute];
}

static void morph(struct deformation *work, const struct morph_target *target, float weight)
{
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        float *values = target->offsets[a] ? change(work, a) : NULL;
        size_t count = values ? work->mesh.vertex_count * attribute_components(a) : 0;
        for (size_t i = 0; i < count; i++)
            values[i] += weight * target->offsets[a][i];
    }
}

/* Weights are scaled to a sum of 1. A vertex with none follows the skin's first joint. */
static struct mat4 blend_joints(const struct primitive *primitive, const struct mat4 *joints,
                                size_t vertex)
{
    struct mat4 blend = {0};
    double total = 0;
    for (size_t set = 0; set < primitive->influence_count; set++)
        for (size_t i = 4 * vertex; i < 4 * vertex + 4; i++) {
            double weight = primitive->influences[set].weights[i];
            if (weight == 0)
                continue;
            const struct mat4 *joint = &joints[(size_t)primitive->influences[set].joints[i]];
            for (int row = 0; row < 3; row++)
                for (int column = 0; column < 4; column++)
                    blend.m[row][column] += weight * joint->m[row][column];
            total += weight;
        }
    if (total <= 0)
        return joints[0];
    double scale = 1 / total;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            blend.m[row][column] *= scale;
    return blend;
}

static void skin(struct deformation *work, const struct primitive *primitive,
                 const struct mat4 *joints)
{
    float *positions = change(work, ATTRIBUTE_POSITION);
    float *normals = change(work, ATTRIBUTE_NORMAL), *tangents = change(work, ATTRIBUTE_TANGENT);
    for (size_t i = 0; positions && i < work->mesh.vertex_count; i++) {
        struct mat4 matrix = blend_joints(primitive, joints, i);
        vec3_store(mat4_point(&matrix, VEC3_OF(positions + 3 * i)), positions + 3 * i);
        if (normals) {
            struct mat4 turn = mat4_normal_matrix(&matrix);
            vec3_store(mat4_direction(&turn, VEC3_OF(normals + 3 * i)), normals + 3 * i);
        }
        if (tangents)
            vec3_store(mat4_direction(&matrix, VEC3_OF(tangents + 4 * i)), tangents + 4 * i);
    }
}

/* Restores what struct mesh promises: finite numbers, and directions of length 1. */
static void tidy(float *values, const struct mesh *rest, enum attribute attribute)
{
    size_t components = attribute_components(attribute), count = rest->vertex_count * components;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            values[i] = rest->attributes[attribute][i];
    if (attribute != ATTRIBUTE_NORMAL && attribute != ATTRIBUTE_TANGENT)
        return;
    for (size_t i = 0; i < count; i += components) {
        double length = vec3_length(VEC3_OF(values + i));
        vec3_store(length > 0 ? vec3_scale(VEC3_OF(values + i), 1 / length)
                              : VEC3_OF(rest->attributes[attribute] + i),
                   values + i);
    }
}

const struct mesh *mesh_deform(const struct mesh *mesh, const struct primitive *primitive,
                               const double *weights, const struct mat4 *joints,
                               struct arena *arena)
{
    struct deformation work = {.mesh = *mesh, .arena = arena};
    for (size_t i = 0; weights && i < primitive->target_count; i++)
        if (weights[i] != 0)
            morph(&work, &primitive->targets[i], (float)clamp(weights[i], -FLT_MAX, FLT_MAX));
    if (joints)
        skin(&work, primitive, joints);
    if (!work.any_changed)
        return NULL;
    for (int a = 0; a < ATTRIBUTE_COUNT; a++)
        if (work.changed[a])
            tidy(work.changed[a], mesh, a);
    struct mesh *deformed = ARENA_NEW(arena, struct mesh, 1);
    *deformed = work.mesh;
    deformed->bounds = mesh_measure(deformed);
    return deformed;
}

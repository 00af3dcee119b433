#include "renderer/assets/meshes/mesh.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static struct vec3 vector_of(const struct mesh *mesh, enum attribute attribute, size_t vertex)
{
    return VEC3_OF(mesh->attributes[attribute] + vertex * attribute_components(attribute));
}

static void each_shape_has_its_bounds_and_volume(void **state)
{
    (void)state;
    const double volumes[] = {[SHAPE_BOX] = 1,
                              [SHAPE_SPHERE] = M_PI / 6,
                              [SHAPE_CYLINDER] = M_PI / 4,
                              [SHAPE_CONE] = M_PI / 12,
                              [SHAPE_TORUS] = 2 * M_PI * M_PI * 0.35 * 0.15 * 0.15,
                              [SHAPE_PLANE] = 0};
    struct arena arena = {0};
    for (int shape = 0; shape <= SHAPE_PLANE; shape++) {
        struct mesh mesh = mesh_from_shape(shape, 128, &arena);
        struct vec3 size = vec3(1, shape == SHAPE_PLANE ? 0 : shape == SHAPE_TORUS ? 0.3 : 1, 1);
        assert_true(vec3_length(vec3_sub(box_size(mesh.bounds), size)) < 1e-6);
        assert_true(vec3_length(box_center(mesh.bounds)) < 1e-6);
        double volume = 0; /* right only if the surface is closed and faces outwards */
        for (size_t i = 0; i < mesh.index_count; i += 3)
            volume +=
                vec3_dot(vector_of(&mesh, ATTRIBUTE_POSITION, mesh.indices[i]),
                         vec3_cross(vector_of(&mesh, ATTRIBUTE_POSITION, mesh.indices[i + 1]),
                                    vector_of(&mesh, ATTRIBUTE_POSITION, mesh.indices[i + 2]))) /
                6;
        assert_true(fabs(volume - volumes[shape]) <= 0.003 * volumes[shape]);
    }
    arena_release(&arena);
}

/* `least` is the least cosine between a vertex's frame and that of the flat triangle. */
static void check_triangle(const struct mesh *mesh, const uint32_t *corners, double least)
{
    const float *uvs = mesh->attributes[ATTRIBUTE_UV0];
    struct vec3 edges[2];
    double du[2], dv[2];
    for (int i = 0; i < 2; i++) {
        size_t from = corners[0], to = corners[i + 1];
        edges[i] = vec3_sub(vector_of(mesh, ATTRIBUTE_POSITION, to),
                            vector_of(mesh, ATTRIBUTE_POSITION, from));
        du[i] = uvs[2 * to] - uvs[2 * from];
        dv[i] = uvs[2 * to + 1] - uvs[2 * from + 1];
    }
    assert_true(du[0] * dv[1] - du[1] * dv[0] < 0); /* with v down, clockwise is not mirrored */
    struct vec3 facing = vec3_normalize(vec3_cross(edges[0], edges[1]));
    struct vec3 right = vec3_sub(vec3_scale(edges[1], dv[0]), vec3_scale(edges[0], dv[1]));
    struct vec3 up = vec3_sub(vec3_scale(edges[1], du[0]), vec3_scale(edges[0], du[1]));
    for (int i = 0; i < 3; i++) {
        struct vec3 normal = vector_of(mesh, ATTRIBUTE_NORMAL, corners[i]);
        struct vec3 tangent = vector_of(mesh, ATTRIBUTE_TANGENT, corners[i]);
        double w = mesh->attributes[ATTRIBUTE_TANGENT][(size_t)4 * corners[i] + 3];
        assert_true(fabs(vec3_length(vec3_cross(normal, tangent)) - 1) < 1e-6);
        assert_true(vec3_dot(normal, facing) > least);
        assert_true(vec3_dot(tangent, vec3_normalize(right)) > least);
        assert_true(w * vec3_dot(vec3_cross(normal, tangent), vec3_normalize(up)) > least);
    }
}

static void normals_tangents_and_uvs_agree_with_every_triangle(void **state)
{
    (void)state;
    for (int shape = 0; shape <= SHAPE_PLANE; shape++)
        for (int segments = 3; segments <= 35; segments++) {
            struct arena arena = {0};
            struct mesh mesh = mesh_from_shape(shape, segments, &arena);
            for (size_t i = 0; i < mesh.index_count; i++)
                assert_true(mesh.indices[i] < mesh.vertex_count);
            for (size_t i = 0; i < mesh.index_count; i += 3)
                check_triangle(&mesh, mesh.indices + i,
                               segments < 8    ? -0.5
                               : segments < 32 ? 0.4
                                               : 0.9);
            arena_release(&arena);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_has_its_bounds_and_volume),
        cmocka_unit_test(normals_tangents_and_uvs_agree_with_every_triangle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "renderer/plan/shadow_probes.h"

enum { RAYS_ACROSS = 4 };

/* In a mesh's space. It is at start + depth * way, for depths from `near` to `far`. */
struct ray {
    struct vec3 start, way;
    double near, far;
};

static bool meets_box(const struct ray *ray, struct box box)
{
    struct vec3 low = vec3_sub(box.min, ray->start), high = vec3_sub(box.max, ray->start);
    const double slabs[3][3] = {
        {low.x, high.x, ray->way.x}, {low.y, high.y, ray->way.y}, {low.z, high.z, ray->way.z}};
    double near = ray->near, far = ray->far;
    for (int axis = 0; axis < 3; axis++) {
        double way = slabs[axis][2] == 0 ? 1e-200 : slabs[axis][2];
        near = greater(near, lesser(slabs[axis][0] / way, slabs[axis][1] / way));
        far = lesser(far, greater(slabs[axis][0] / way, slabs[axis][1] / way));
    }
    return near <= far * (1 + 1e-9);
}

/* Ends the ray at the first of them (Möller and Trumbore, 1997). */
static void meet_triangles(struct ray *ray, const struct mesh *mesh, struct index_run run)
{
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    for (size_t i = run.first; i + 2 < run.first + run.count; i += 3) {
        struct vec3 corner = VEC3_OF(positions + (size_t)3 * mesh->indices[i]);
        struct vec3 a = vec3_sub(VEC3_OF(positions + (size_t)3 * mesh->indices[i + 1]), corner);
        struct vec3 b = vec3_sub(VEC3_OF(positions + (size_t)3 * mesh->indices[i + 2]), corner);
        struct vec3 offset = vec3_sub(ray->start, corner);
        struct vec3 p = vec3_cross(ray->way, b), q = vec3_cross(offset, a);
        double volume = vec3_dot(a, p);
        if (volume == 0)
            continue;
        double u = vec3_dot(offset, p) / volume, v = vec3_dot(ray->way, q) / volume;
        double depth = vec3_dot(b, q) / volume;
        if (u >= 0 && v >= 0 && u + v <= 1 && depth > ray->near && depth < ray->far)
            ray->far = depth;
    }
}

static void meet_geometry(struct ray *ray, struct geometry *geometry)
{
    const struct mesh *mesh = geometry->mesh;
    if (!meets_box(ray, mesh->bounds))
        return;
    if (!mesh_is_worth_culling(mesh)) {
        meet_triangles(ray, mesh, geometry_whole(geometry));
        return;
    }
    const struct cluster *clusters = geometry_clusters(geometry);
    for (size_t i = 0, count = mesh_cluster_count(mesh); i < count; i++)
        if (meets_box(ray, clusters[i].bounds))
            meet_triangles(ray, mesh, clusters[i].run);
}

double nearest_depth_seen(const struct scene *scene, const struct view *view,
                          const struct survey *survey, double limit)
{
    static const double across[RAYS_ACROSS] = {0.2, 0.4, 0.6, 0.8};
    static const double down[RAYS_ACROSS] = {0.15, 0.45, 0.7, 0.92};
    for (size_t i = 0; i < scene->draw_count; i++) {
        struct geometry *geometry = scene->draws[i].geometry;
        const struct mat4 *model_view = &survey->model_views[i];
        if (rect_is_empty(survey->rects[i]) || geometry->mesh->topology != TOPOLOGY_TRIANGLES ||
            -box_span(geometry->mesh->bounds, model_view->m[2]).most >= limit ||
            mat4_determinant(model_view) == 0)
            continue;
        struct mat4 to_mesh = mat4_inverse(model_view);
        for (int row = 0; row < RAYS_ACROSS; row++)
            for (int column = 0; column < RAYS_ACROSS; column++) {
                struct vec3 way =
                    view_point_at(view, across[column] * view->width, down[row] * view->height, 1);
                struct ray ray = {mat4_column(&to_mesh, 3), mat4_direction(&to_mesh, way),
                                  view->near, limit};
                meet_geometry(&ray, geometry);
                limit = ray.far;
            }
    }
    return limit;
}

#include "renderer/scene/trace.h"

#include "base/memory.h"

#include <stdlib.h>

/* A draw in the ray's space, where the ray runs from the origin down -Z. */
struct tracing {
    const struct ray *ray;
    const struct draw *draw;
    struct mat4 matrix;
    double reach;
    struct hits *hits;
};

/* In pixels. A point is a square, and by default at most 17 wide. */
static double reach_of(const struct draw *draw)
{
    double width = fmaxf(draw->surface->point_size, draw->surface->line_width);
    return draw->shown->mesh->topology == TOPOLOGY_TRIANGLES ? 1.0 / 64
           : draw->shown->mesh->topology == TOPOLOGY_POINTS && !draw->surface->point_size
               ? 13
               : 1 + 0.75 * width;
}

static double reach_at(const struct tracing *tracing, double z)
{
    return tracing->reach * (tracing->ray->pixel + tracing->ray->pixel_growth * fmax(-z, 0));
}

static bool may_hold_hits(const struct tracing *tracing, struct box box)
{
    double reach = reach_at(tracing, box.min.z);
    return box.min.x <= reach && box.max.x >= -reach && box.min.y <= reach && box.max.y >= -reach &&
           -box.min.z >= tracing->ray->near && -box.max.z <= tracing->ray->far;
}

/* Where the ray meets the triangle's plane, or NAN if that is not within reach of the triangle. */
static double triangle_depth(const struct tracing *tracing, const struct vec3 corners[3],
                             struct box box)
{
    double weights[3], area = 0, z = 0;
    for (int i = 0; i < 3; i++) {
        struct vec3 a = corners[(i + 1) % 3], b = corners[(i + 2) % 3];
        area += weights[i] = a.x * b.y - a.y * b.x;
        z += weights[i] * corners[i].z;
    }
    for (int i = 0; i < 3; i++) {
        struct vec3 side = vec3_sub(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        if (weights[i] * copysign(1, area) < -reach_at(tracing, box.min.z) * hypot(side.x, side.y))
            return NAN;
    }
    return area ? clamp(z / area, box.min.z, box.max.z) : NAN;
}

/* A point is a segment whose ends coincide. */
static double segment_depth(const struct tracing *tracing, struct vec3 a, struct vec3 b)
{
    struct vec3 along = vec3_sub(b, a);
    double length2 = along.x * along.x + along.y * along.y;
    double share = length2 ? clamp(-(a.x * along.x + a.y * along.y) / length2, 0, 1) : 0;
    struct vec3 nearest = vec3_add(a, vec3_scale(along, share));
    return hypot(nearest.x, nearest.y) <= reach_at(tracing, nearest.z) ? nearest.z : NAN;
}

static void trace_run(const struct tracing *tracing, struct index_run run)
{
    const struct mesh *mesh = tracing->draw->shown->mesh;
    size_t size = mesh->topology == TOPOLOGY_POINTS ? 1 : mesh->topology == TOPOLOGY_LINES ? 2 : 3;
    for (size_t first = run.first; first < run.first + run.count; first += size) {
        struct vec3 corners[3] = {0};
        struct box box = box_empty();
        for (size_t i = 0; i < size; i++) {
            const float *position =
                mesh->attributes[ATTRIBUTE_POSITION] + (size_t)3 * mesh->indices[first + i];
            corners[i] = mat4_point(&tracing->matrix, VEC3_OF(position));
            box = box_include(box, corners[i]);
        }
        if (!may_hold_hits(tracing, box))
            continue;
        /* A ribbon's first and last corners lie at its two ends, and a cap's at the one. */
        double distance = mesh->topology == TOPOLOGY_TRIANGLES
                              ? -triangle_depth(tracing, corners, box)
                              : -segment_depth(tracing, corners[0], corners[size - 1]);
        if (tracing->draw->surface->is_edge) /* it lies over its own faces */
            distance -= reach_at(tracing, -distance);
        if (!(distance >= tracing->ray->near && distance <= tracing->ray->far))
            continue;
        struct hits *hits = tracing->hits;
        hits->items =
            memory_reserve(hits->items, &hits->capacity, hits->count + 1, sizeof *hits->items);
        hits->items[hits->count++] = (struct hit){tracing->draw, {first, size}, distance};
    }
}

static int compare_hits(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    if (a->draw != b->draw)
        return a->draw < b->draw ? -1 : 1;
    return (a->corners.first > b->corners.first) - (a->corners.first < b->corners.first);
}

struct hits scene_trace(const struct scene *scene, const struct ray *ray)
{
    struct hits hits = {0};
    struct mat4 pose = mat4_facing(ray->origin, ray->direction, vec3(0, 1, 0));
    struct mat4 from_world = mat4_inverse(&pose);
    for (const struct draw *draw = scene->draws; draw < scene->draws + scene->draw_count; draw++) {
        const struct mesh *mesh = draw->shown->mesh;
        struct tracing tracing = {ray, draw, mat4_multiply(&from_world, &draw->matrix),
                                  reach_of(draw), &hits};
        if (!may_hold_hits(&tracing, box_transform(mesh->bounds, &tracing.matrix)))
            continue;
        if (!mesh_is_worth_culling(mesh)) {
            trace_run(&tracing, geometry_whole(draw->shown));
            continue;
        }
        const struct cluster *clusters = geometry_clusters(draw->shown);
        for (size_t i = 0; i < mesh_cluster_count(mesh); i++)
            if (may_hold_hits(&tracing, box_transform(clusters[i].bounds, &tracing.matrix)))
                trace_run(&tracing, clusters[i].run);
    }
    if (hits.count)
        qsort(hits.items, hits.count, sizeof *hits.items, compare_hits);
    return hits;
}

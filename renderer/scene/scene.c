#include "renderer/scene/scene.h"

#include "base/memory.h"
#include "base/srgb.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Squares of coordinates must fit a float. */
static const double farthest_coordinate = 1e18;

static bool is_axis_aligned(const struct mat4 *matrix)
{
    for (int row = 0; row < 3; row++)
        if ((matrix->m[row][0] != 0) + (matrix->m[row][1] != 0) + (matrix->m[row][2] != 0) > 1)
            return false;
    return true;
}

struct box mesh_bounds_under(const struct mesh *mesh, const struct mat4 *matrix)
{
    return is_axis_aligned(matrix) ? box_transform(mesh->bounds, matrix)
                                   : points_bounds_under(mesh_points(mesh), matrix);
}

struct box geometry_bounds_under(struct geometry *geometry, const struct mat4 *matrix)
{
    return is_axis_aligned(matrix) ? box_transform(geometry->mesh->bounds, matrix)
                                   : points_bounds_under(geometry_points(geometry), matrix);
}

struct box scene_object_bounds(const struct scene *scene, size_t object)
{
    struct box bounds = box_empty();
    for (size_t i = 0; i < scene->objects[object].draw_count; i++) {
        const struct draw *draw = &scene->draws[scene->objects[object].first_draw + i];
        bounds = box_union(bounds, geometry_bounds_under(draw->geometry, &draw->matrix));
    }
    return bounds;
}

/* By bytes, so that no member is forgotten. Unequal padding would only cost some sharing. */
static int compare_surfaces(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct surface, family));
}

const struct surface *scene_share_surface(struct scene *scene, const struct surface *surface)
{
    const struct surface *const *found = tfind(surface, &scene->surface_index, compare_surfaces);
    if (found)
        return *found;
    struct surface *shared = ARENA_NEW(&scene->arena, struct surface, 1), blank;
    memcpy(shared, surface, sizeof *surface);
    if (!tsearch(shared, &scene->surface_index, compare_surfaces))
        memory_exhausted();
    memcpy(&blank, surface, sizeof *surface);
    blank.material.metallic = blank.material.roughness = 0;
    for (int i = 0; i < 3; i++) {
        blank.material.color[i] = blank.material.emission[i] = 0;
        shared->encoded_color[i] = (float)srgb_encode(surface->material.color[i]);
    }
    shared->family = scene_share_surface(scene, &blank);
    return shared;
}

static size_t counted_vertices(const struct mesh *mesh)
{
    if (mesh->topology == TOPOLOGY_RIBBONS)
        return 0; /* the mesh that has these edges counts for them */
    size_t triangle_count = mesh->index_count / 3;
    return mesh->vertex_count > triangle_count / 2 ? mesh->vertex_count : triangle_count / 2;
}

static void count_draw(struct draw_census *census, const struct draw *draw, long step)
{
    census->round += step * (draw->round.least_segments > 0);
    census->catchers += step * draw->shadow_catcher;
    census->outside_data += step * draw->outside_data;
    census->unlit += step * !draw_is_lit(draw);
    census->emitting += step * draw_emits(draw);
    census->with_relief_shadows += step * (draw->surface->mapping == MAPPING_POM_SHADOW);
}

void scene_discount_object(struct scene *scene, size_t object)
{
    for (size_t i = 0; i < scene->objects[object].draw_count; i++) {
        const struct draw *draw = &scene->draws[scene->objects[object].first_draw + i];
        scene->vertex_count -= counted_vertices(draw->geometry->mesh);
        count_draw(&scene->census, draw, -1);
    }
}

bool scene_add_draw(struct scene *scene, struct draw draw, const struct limits *limits,
                    struct error *err)
{
    const struct mesh *mesh = draw.geometry->mesh;
    scene->vertex_count += counted_vertices(mesh);
    count_draw(&scene->census, &draw, 1);
    if (scene->draw_count >= limits->draws)
        return FAIL(err, ERROR_LIMIT, "the frame has more meshes than the limit draws, %" PRIu64,
                    limits->draws);
    if (scene->vertex_count > limits->vertices)
        return FAIL(err, ERROR_LIMIT,
                    "the frame has more vertices than the limit vertices, %" PRIu64,
                    limits->vertices);
    draw.object = scene->building;
    draw.shown = draw.geometry;
    draw.bounds = box_transform(mesh->bounds, &draw.matrix);
    if (!(vec3_length(draw.bounds.min) + vec3_length(draw.bounds.max) < farthest_coordinate))
        return FAIL(err, ERROR_INVALID_JOB, "it reaches more than %g m from the origin",
                    farthest_coordinate);
    draw.mirrored = mat4_determinant(&draw.matrix) < 0;
    struct vec3 size = box_size(mesh->bounds);
    draw.convex |= size.x == 0 || size.y == 0 || size.z == 0;

    scene->draws =
        memory_reserve(scene->draws, &scene->draw_capacity, scene->draw_count + 1, sizeof draw);
    scene->draws[scene->draw_count++] = draw;
    scene->objects[draw.object].draw_count++;
    return true;
}

bool scene_refuse_mapping(const struct job_material *material, struct error *err)
{
    error_set(err, ERROR_INVALID_JOB, "this mapping needs %s",
              material->mapping.value == MAPPING_NORMAL ? "a normal_map"
                                                        : "a height_map or a depth_map");
    error_set_path(err, "%s.mapping", material->path);
    return false;
}

static void leave_in_arena(void *surface)
{
    (void)surface;
}

void scene_release(struct scene *scene)
{
    tdestroy(scene->surface_index, leave_in_arena);
    for (size_t i = 0; i < scene->deformed_count; i++)
        geometry_release(scene->deformed[i]);
    free(scene->deformed);
    free(scene->poses);
    string_set_release(&scene->pose_keys);
    free(scene->draws);
    free(scene->lights);
    free(scene->cameras);
    arena_release(&scene->arena);
    *scene = (struct scene){0};
}

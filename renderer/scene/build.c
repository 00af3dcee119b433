#include "renderer/scene/build.h"

#include "renderer/scene/extent.h"
#include "renderer/scene/model_object.h"
#include "renderer/scene/sides.h"

#include <string.h>

static struct mat4 object_placement(const struct job_object *object)
{
    if (!object->matrix.given)
        return mat4_from_trs(VEC3_OF(object->position.value), object->rotation.value,
                             VEC3_OF(object->scale.value));
    struct mat4 matrix;
    memcpy(matrix.m, object->matrix.rows, sizeof matrix.m);
    return matrix;
}

static bool add_shape_or_mesh(struct scene *scene, const struct job_object *object,
                              struct scene_options options, struct library *library,
                              struct error *err)
{
    struct geometry *geometry =
        object->mesh ? library_mesh(library, object->mesh, err)
                     : library_shape(library, object->shape.value, object->segments.value, err);
    if (!geometry)
        return false;
    struct surface surface;
    struct surface_source source = {.object = object,
                                    .changes = object->material,
                                    .has_uvs = geometry->mesh->attributes[ATTRIBUTE_UV0],
                                    .coverage_only = options.coverage_only};
    if (!surface_init(&surface, &source, library, err))
        return false;
    if (surface.lacks_mapping)
        return scene_refuse_mapping(object->material, err);
    struct mat4 placement = object_placement(object),
                origin = mat4_translation(geometry->mesh->origin);
    struct draw draw = {.geometry = geometry,
                        .surface = scene_share_surface(scene, &surface),
                        .matrix = mat4_multiply(&placement, &origin),
                        .id = object->id.value,
                        .label = object->label.value,
                        .shadow_catcher = object->shadow_catcher.value,
                        .convex = !object->mesh && object->shape.value != SHAPE_TORUS &&
                                  !surface.material.double_sided};
    enum shape shape = object->shape.value;
    if (!object->mesh && !object->segments.given && shape != SHAPE_BOX && shape != SHAPE_PLANE) {
        draw.round.shape = shape;
        draw.round.least_segments = object->segments.value;
    }
    if (!object->visible.value)
        return true;
    return object->mesh ? scene_add_mesh_sides(scene, draw, library, err)
                        : scene_add_draw(scene, draw, library->limits, err);
}

static bool has_area(const struct mesh *mesh, const struct mat4 *matrix)
{
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    for (size_t i = 0; i + 2 < mesh->index_count; i += 3) {
        struct vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = VEC3_OF(positions + (size_t)3 * mesh->indices[i + k]);
        struct vec3 a = mat4_direction(matrix, vec3_sub(corners[1], corners[0]));
        struct vec3 b = mat4_direction(matrix, vec3_sub(corners[2], corners[0]));
        if (vec3_length(vec3_cross(a, b)) > 1e-12 * vec3_length(a) * vec3_length(b))
            return true;
    }
    return false;
}

static void warn_if_without_area(const struct scene *scene, const struct job_object *object,
                                 struct string_set *warnings)
{
    const struct scene_object *placed = &scene->objects[scene->object_count - 1];
    bool collapsed = false;
    for (size_t i = 0; i < placed->draw_count; i++) {
        const struct draw *draw = &scene->draws[placed->first_draw + i];
        const struct mesh *mesh = draw->geometry->mesh;
        if (mesh->topology == TOPOLOGY_POINTS ||
            (mesh->topology == TOPOLOGY_LINES ? vec3_length(box_size(draw->bounds)) > 0
                                              : has_area(mesh, &draw->matrix)))
            return;
        collapsed |= fabs(mat4_determinant(&draw->matrix)) <=
                     1e-12 * vec3_length(mat4_column(&draw->matrix, 0)) *
                         vec3_length(mat4_column(&draw->matrix, 1)) *
                         vec3_length(mat4_column(&draw->matrix, 2));
    }
    if (placed->draw_count)
        warnings_add(warnings, "%s: it shows nothing, since %s", object->path,
                     collapsed ? "a scale of zero leaves it no area" : "its faces have no area");
}

bool scene_build(struct scene *scene, const struct job_object *objects, size_t count,
                 struct scene_options options, struct library *library, struct error *err)
{
    if (!scene_check_poses(objects, count, options, library, err))
        return false;
    scene->objects = ARENA_NEW(&scene->arena, struct scene_object, count);
    for (size_t i = 0; i < count; i++) {
        const struct job_object *object = &objects[i];
        scene->objects[scene->object_count++].first_draw = scene->draw_count;
        bool added = object->model ? scene_add_model(scene, object, object_placement(object),
                                                     options, library, err)
                                   : add_shape_or_mesh(scene, object, options, library, err);
        if (!added && err->code != ERROR_MISSING_FILES) {
            if (!err->path[0])
                error_set_path(err, "%s", object->path);
            return false;
        }
        warn_if_without_area(scene, object, library->warnings);
    }
    scene->bounds = scene_extent(scene, NULL).bounds;
    return files_check_complete(library->files, NULL, err);
}

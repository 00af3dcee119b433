#include "renderer/scene/build.h"

#include "base/memory.h"
#include "renderer/scene/model_object.h"
#include "renderer/scene/parents.h"
#include "renderer/scene/placement.h"
#include "renderer/scene/sides.h"
#include "renderer/scene/strokes.h"
#include "renderer/scene/up.h"

#include <stdlib.h>
#include <string.h>

static bool add_shape_or_mesh(struct scene *scene, const struct job_object *object,
                              struct mat4 placement, struct scene_options options,
                              struct library *library, struct error *err)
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
    struct mat4 origin =
        object->mesh ? mat4_translation(geometry->mesh->origin) : up_turn(UP_AXIS_Y, options.up);
    struct draw draw = {.geometry = geometry,
                        .surface = scene_share_surface(scene, &surface),
                        .matrix = mat4_multiply(&placement, &origin),
                        .id = object->id.value,
                        .label = object->label.value,
                        .shadow_catcher = object->shadow_catcher.value,
                        .outside_data = !object->in_data.value,
                        .convex = !object->mesh && object->shape.value != SHAPE_TORUS &&
                                  !surface.material.double_sided};
    if (object->origin.value != ORIGIN_FILE) {
        struct mat4 own = object_placement(object), placed = mat4_multiply(&own, &origin);
        draw.matrix =
            placement_by_origin(object, placed, geometry_bounds_under(geometry, &placed), options);
        struct mat4 to_mesh = mat4_inverse(&origin);
        placement = mat4_multiply(&draw.matrix, &to_mesh);
    }
    scene->frames[scene->building].model_to_world = placement;
    enum shape shape = object->shape.value;
    /* Edges that draw its facets must not change with the view. */
    bool shows_facets = surface.edges.width > 0 && surface.edges.angle < 25;
    if (!object->mesh && !object->segments.given && !shows_facets && shape != SHAPE_BOX &&
        shape != SHAPE_PLANE) {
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
    const struct scene_object *placed = &scene->objects[scene->building];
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

/* Its draws go to the end of the list. */
static bool add_object(struct scene *scene, const struct job_object *objects, size_t place,
                       struct scene_options options, struct library *library, struct error *err)
{
    const struct job_object *object = &objects[place];
    size_t extras = scene->light_count + scene->camera_count;
    scene->building = place;
    scene->objects[place] =
        (struct scene_object){.first_draw = scene->draw_count, .first_light = scene->light_count};
    struct mat4 placement = object_placement(object), parent;
    if (object->parent && !options.ignore_parents) {
        if (!scene_parent_matrix(scene, object->parent, &parent, err))
            return false;
        options.outer = &parent;
    }
    if (options.outer)
        placement = mat4_multiply(options.outer, &placement);
    scene->frames[place] = (struct object_frame){
        .placement = placement, .is_shape = object->shape.given, .file = object->model};
    bool added = object->model ? scene_add_model(scene, object, placement, options, library, err)
                               : add_shape_or_mesh(scene, object, placement, options, library, err);
    scene->objects[place].light_count = scene->light_count - scene->objects[place].first_light;
    scene->objects[place].has_lights_or_cameras = scene->light_count + scene->camera_count > extras;
    if (added || err->code == ERROR_MISSING_FILES)
        warn_if_without_area(scene, object, library->warnings);
    added = added && scene_add_strokes(scene, object, library, err);
    if (!added && err->code != ERROR_MISSING_FILES && !err->path[0])
        error_set_path(err, "%s", object->path);
    return added;
}

/* Leaves only the draws that objects have, in the objects' order. */
static void gather_draws(struct scene *scene)
{
    struct draw *gathered = memory_resize(NULL, scene->draw_capacity, sizeof *gathered);
    scene->draw_count = 0;
    for (size_t i = 0; i < scene->object_count; i++) {
        struct scene_object *object = &scene->objects[i];
        for (size_t k = 0; k < object->draw_count; k++)
            gathered[scene->draw_count + k] = scene->draws[object->first_draw + k];
        object->first_draw = scene->draw_count;
        scene->draw_count += object->draw_count;
    }
    free(scene->draws);
    scene->draws = gathered;
}

bool scene_build(struct scene *scene, const struct job_object *objects, size_t count,
                 struct scene_options options, struct library *library, struct error *err)
{
    if (!scene_check_poses(objects, count, options, library, err))
        return false;
    scene->up = options.up;
    scene->objects = ARENA_NEW(&scene->arena, struct scene_object, count);
    scene->frames = ARENA_NEW(&scene->arena, struct object_frame, count);
    scene->object_count = count;
    for (size_t i = 0; i < count && !options.ignore_parents; i++)
        scene->any_parented |= objects[i].parent != NULL;
    size_t *order = scene->any_parented ? parents_first(objects, count) : NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_object(scene, objects, order ? order[i] : i, options, library, err) ||
             err->code == ERROR_MISSING_FILES;
    if (ok && order)
        gather_draws(scene);
    free(order);
    scene->built_bytes = scene->arena.bytes;
    return ok && files_check_complete(library->files, NULL, err);
}

static bool rebuild_objects(struct scene *scene, const struct job_object *objects,
                            const size_t *places, size_t count, struct scene_options options,
                            struct library *library)
{
    size_t pose_count = scene->pose_keys.count, deformed_count = scene->deformed_count;
    bool scattered = false;
    for (size_t i = 0; i < count; i++) {
        struct scene_object *object = &scene->objects[places[i]], old = *object;
        struct error ignored = {0};
        scene_discount_object(scene, places[i]);
        /* Lights and cameras have an order of their own, and poses a limit on their sum. */
        if (old.has_lights_or_cameras ||
            !add_object(scene, objects, places[i], options, library, &ignored) ||
            object->has_lights_or_cameras || scene->pose_keys.count > pose_count ||
            scene->deformed_count > deformed_count)
            return false;
        if (object->draw_count != old.draw_count) {
            scattered = true;
            continue;
        }
        for (size_t k = 0; k < old.draw_count; k++)
            scene->draws[old.first_draw + k] = scene->draws[object->first_draw + k];
        scene->draw_count = object->first_draw;
        *object = old;
    }
    if (scattered)
        gather_draws(scene);
    /* Surfaces that nothing shows any more pile up until the next build. */
    return scene->arena.bytes <= 2 * scene->built_bytes + MIB;
}

bool scene_update(struct scene *scene, const struct job_object *objects, const size_t *places,
                  size_t count, struct scene_options options, struct library *library)
{
    for (size_t i = 0; i < count; i++)
        scene->any_parented |= objects[places[i]].parent != NULL;
    size_t *family = scene->any_parented && count
                         ? with_descendants(objects, scene->object_count, places, &count)
                         : NULL;
    bool ok = rebuild_objects(scene, objects, family ? family : places, count, options, library);
    free(family);
    return ok;
}

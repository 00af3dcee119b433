#include "renderer/scene/model_object.h"

#include "base/memory.h"
#include "protocol/material_fields.h"
#include "renderer/assets/models/pose.h"
#include "renderer/scene/joints.h"
#include "renderer/scene/model_names.h"
#include "renderer/scene/placement.h"
#include "renderer/scene/sides.h"
#include "renderer/scene/up.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a node inherits from the object and from the parts above it. */
struct node_style {
    uint16_t id, label;
    bool visible;
    const struct job_material *material;
};

struct placing {
    struct scene *scene;
    struct library *library;
    const struct job_object *object;
    const struct loaded_model *loaded;
    struct scene_options options;
    struct mat4 matrix;
    struct node_style *styles; /* for each node */
};

static bool select_named(int *index, struct selector selector, const char *const *names,
                         size_t count, const struct job_object *object, const char *field,
                         struct error *err)
{
    if (!selector.given)
        return true;
    char choices[400] = "";
    for (size_t i = 0; i < count; i++) {
        if (selector.name ? strcmp(names[i], selector.name) == 0 : (size_t)selector.index == i) {
            *index = (int)i;
            return true;
        }
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%zu \"%s\"", i ? ", " : "", i, names[i]);
    }
    error_set(err, ERROR_INVALID_JOB, "%s has no such %s; it has %s", object->model, field,
              count ? choices : "none");
    error_set_path(err, "%s.%s", object->path, field);
    return false;
}

static bool select_pose(int *animation, int *variant, const struct job_object *object,
                        const struct model *model, struct error *err)
{
    *animation = model->animation_count ? 0 : POSE_NONE;
    *variant = POSE_NONE;
    return select_named(animation, object->animation, model->animation_names,
                        model->animation_count, object, "animation", err) &&
           select_named(variant, object->variant, model->variant_names, model->variant_count,
                        object, "variant", err);
}

/* Objects with one model, animation and variant share a pose. Returns its number. */
static size_t number_pose(struct string_set *keys, const struct loaded_model *loaded, int animation,
                          int variant)
{
    char key[64];
    snprintf(key, sizeof key, "%p %d %d", (const void *)loaded, animation, variant);
    return string_set_add(keys, key);
}

static bool check_posed_bytes(size_t bytes, const struct limits *limits, struct error *err)
{
    return bytes <= limits->geometry_bytes ||
           FAIL(err, ERROR_LIMIT,
                "the posed models take more than the limit geometry_bytes, %" PRIu64,
                limits->geometry_bytes);
}

static void apply_part(struct node_style *style, const struct job_part *part, struct arena *arena)
{
    if (part->id.given)
        style->id = part->id.value;
    if (part->label.given)
        style->label = part->label.value;
    if (part->visible.given)
        style->visible = part->visible.value;
    if (part->material) {
        struct job_material *merged = ARENA_NEW(arena, struct job_material, 1);
        *merged = style->material ? *style->material : *part->material;
        job_material_merge(merged, part->material);
        merged->path = part->material->path;
        style->material = merged;
    }
}

static bool style_nodes(struct placing *placing, struct arena *scratch, struct error *err)
{
    const struct job_object *object = placing->object;
    const struct model *model = placing->loaded->model;
    struct string_set part_names = {0};
    for (size_t i = 0; i < object->part_count; i++)
        string_set_add(&part_names, object->parts[i].node);
    bool *matched = ARENA_NEW(scratch, bool, object->part_count);
    struct node_style root = {object->id.value, object->label.value, true, object->material};
    placing->styles = ARENA_NEW(scratch, struct node_style, model->node_count);
    for (size_t i = 0; i < model->node_count; i++) {
        int parent = model->nodes[i].parent;
        placing->styles[i] = parent < 0 || model->nodes[i].is_link ? root : placing->styles[parent];
        size_t part;
        if (string_set_find(&part_names, model->nodes[i].name, &part)) {
            apply_part(&placing->styles[i], &object->parts[part], scratch);
            matched[part] = true;
        }
    }
    string_set_release(&part_names);

    for (size_t i = 0; i < object->part_count; i++)
        if (!matched[i])
            return model_refuse_node(model, object->model, object->parts[i].node,
                                     object->parts[i].path, err);
    return true;
}

static const struct mesh *instance_mesh(const struct model *model,
                                        const struct model_instance *instance)
{
    return instance->deformed ? instance->deformed : &model->meshes[instance->mesh];
}

/* `up_axis` replaces what the file says, so the reader's own turn is undone first. */
static struct mat4 turn_upright(const struct job_object *object, const struct model *model,
                                enum up_axis world)
{
    struct vec3 asked = mat4_direction(&model->axes, up_vector(object->up_axis.value));
    if (model->up.given &&
        (!object->up_axis.given || vec3_dot(asked, up_vector(model->up.value)) == 1))
        return up_turn(model->up.value, world);
    if (!object->up_axis.given)
        return mat4_identity();
    struct mat4 undo = mat4_inverse(&model->axes), stand = up_turn(object->up_axis.value, world);
    return mat4_multiply(&stand, &undo);
}

/* Turns the model upright and fits it in a unit cube, as far as the object asks for that. */
static struct mat4 adjustment(const struct job_object *object, const struct model *model,
                              enum up_axis world, struct arena *scratch)
{
    struct mat4 upright = turn_upright(object, model, world);
    if (!object->normalize.value)
        return upright;
    /* By the rest pose, so that the size stays the same through an animation. */
    struct model_pose rest = model_pose(model, POSE_NONE, 0, POSE_NONE, scratch);
    struct box bounds = box_empty();
    for (size_t i = 0; i < rest.instance_count; i++)
        bounds = box_union(bounds, mesh_bounds_under(instance_mesh(model, &rest.instances[i]),
                                                     &rest.instances[i].matrix));
    struct vec3 size = box_size(bounds);
    double longest = fmax(size.x, fmax(size.y, size.z));
    if (!(longest > 0))
        return upright;
    struct mat4 fit =
        mat4_from_trs(vec3_scale(box_center(bounds), -1 / longest), (const double[]){0, 0, 0, 1},
                      vec3(1 / longest, 1 / longest, 1 / longest));
    return mat4_multiply(&upright, &fit);
}

/* By the parts that show, in the rest pose, so that an animation can leave the ground. */
static struct mat4 place_by_origin(const struct placing *placing, const struct mat4 *adjusted,
                                   struct arena *scratch)
{
    struct mat4 own = object_placement(placing->object), placed = mat4_multiply(&own, adjusted);
    struct model_pose rest = model_pose(placing->loaded->model, POSE_NONE, 0, POSE_NONE, scratch);
    struct box bounds = box_empty();
    for (size_t i = 0; i < rest.instance_count; i++) {
        const struct model_instance *instance = &rest.instances[i];
        if (!placing->styles[instance->node].visible)
            continue;
        struct mat4 matrix = mat4_multiply(&placed, &instance->matrix);
        struct geometry *geometry = &placing->loaded->geometries[instance->mesh];
        bounds =
            box_union(bounds, instance->deformed ? mesh_bounds_under(instance->deformed, &matrix)
                                                 : geometry_bounds_under(geometry, &matrix));
    }
    return placement_by_origin(placing->object, placed, bounds, placing->options);
}

static struct geometry *instance_geometry(const struct placing *placing,
                                          const struct model_instance *instance)
{
    return instance->deformed ? scene_add_geometry(placing->scene, instance->deformed)
                              : &placing->loaded->geometries[instance->mesh];
}

static struct shared_pose with_geometries(const struct placing *placing, struct model_pose pose)
{
    struct geometry **geometries =
        ARENA_NEW(&placing->scene->arena, struct geometry *, pose.instance_count);
    for (size_t i = 0; i < pose.instance_count; i++) {
        const struct model_instance *instance = &pose.instances[i];
        bool copy = i && instance->deformed && instance->deformed == instance[-1].deformed;
        geometries[i] = copy ? geometries[i - 1] : instance_geometry(placing, instance);
    }
    return (struct shared_pose){pose, geometries};
}

static struct shared_pose share_pose(const struct placing *placing, int animation, int variant)
{
    struct scene *scene = placing->scene;
    size_t known = scene->pose_keys.count;
    size_t place = number_pose(&scene->pose_keys, placing->loaded, animation, variant);
    if (place < known)
        return scene->poses[place];
    struct model_pose pose = model_pose(placing->loaded->model, animation,
                                        placing->options.time.value, variant, &scene->arena);
    scene->poses =
        memory_reserve(scene->poses, &scene->pose_capacity, place + 1, sizeof *scene->poses);
    return scene->poses[place] = with_geometries(placing, pose);
}

/* Only a model that is drawn from behind is searched for twins. */
static struct sides *const *find_sides(const struct placing *placing, const struct model_pose *pose)
{
    bool *shown = memory_resize(NULL, pose->instance_count, sizeof *shown), backs = false;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const struct node_style *style = &placing->styles[pose->instances[i].node];
        shown[i] = style->visible && placing->object->visible.value;
        backs |= shown[i] && (style->material && style->material->double_sided.given
                                  ? style->material->double_sided.value
                                  : pose->instances[i].material->double_sided);
    }
    struct sides *const *sides =
        backs ? sides_of_model(placing->library, placing->loaded, pose, shown) : NULL;
    free(shown);
    return sides;
}

static bool add_instances(const struct placing *placing, const struct shared_pose *shared,
                          struct error *err)
{
    const struct job_object *object = placing->object;
    const struct model_pose *pose = &shared->pose;
    struct sides *const *sides = find_sides(placing, pose);
    const struct job_material *lacking = NULL;
    bool any_mapped = false;
    struct surface_source last = {0};
    const struct surface *surface = NULL;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const struct model_instance *instance = &pose->instances[i];
        const struct node_style *style = &placing->styles[instance->node];
        if (!style->visible)
            continue;
        struct geometry *geometry = shared->geometries[i];
        const struct mesh *mesh = geometry->mesh;
        struct surface_source source = {
            .object = object,
            .base = instance->material,
            .changes = style->material,
            .has_uvs = mesh->attributes[ATTRIBUTE_UV0],
            .coverage_only = placing->options.coverage_only,
            .placement = &placing->matrix,
        };
        if (!surface || source.base != last.base || source.changes != last.changes ||
            source.has_uvs != last.has_uvs) {
            struct surface made;
            if (!surface_init(&made, &source, placing->library, err))
                return false;
            surface = scene_share_surface(placing->scene, &made);
            last = source;
            if (surface->lacks_mapping)
                lacking = source.changes;
            else if (source.changes && source.changes->mapping.given)
                any_mapped = true;
        }
        struct draw draw = {.geometry = geometry,
                            .surface = surface,
                            .matrix = mat4_multiply(&placing->matrix, &instance->matrix),
                            .id = style->id,
                            .label = style->label,
                            .instance = (uint32_t)i,
                            .outside_data = !object->in_data.value,
                            .shadow_catcher = object->shadow_catcher.value};
        if (object->visible.value && !scene_add_sides(placing->scene, draw, sides ? sides[i] : NULL,
                                                      placing->library->limits, err))
            return false;
    }
    /* A mapping for a whole model applies to those of its materials that have the map. */
    return !lacking || any_mapped || scene_refuse_mapping(lacking, err);
}

static void add_lights(const struct placing *placing, const struct model_pose *pose)
{
    struct scene *scene = placing->scene;
    /* A model that is scaled as a whole stays lit as it was. */
    double scale = cbrt(fabs(mat4_determinant(&placing->matrix)));
    scene->lights = memory_reserve(scene->lights, &scene->light_capacity,
                                   scene->light_count + pose->light_count, sizeof *scene->lights);
    for (size_t i = 0; i < pose->light_count && scale > 0; i++) {
        if (!placing->styles[pose->light_nodes[i]].visible)
            continue;
        struct job_light light = pose->lights[i];
        struct vec3 position = mat4_point(&placing->matrix, VEC3_OF(light.position));
        struct vec3 direction =
            vec3_normalize(mat4_direction(&placing->matrix, VEC3_OF(light.direction)));
        memcpy(light.position, &position, sizeof light.position);
        memcpy(light.direction, &direction, sizeof light.direction);
        if (light.type != LIGHT_DIRECTIONAL) {
            light.range *= scale;
            light.intensity *= scale * scale;
        }
        scene->lights[scene->light_count++] = light;
    }
}

static void add_cameras(const struct placing *placing, const struct model_pose *pose)
{
    struct scene *scene = placing->scene;
    double scale = cbrt(fabs(mat4_determinant(&placing->matrix)));
    scene->cameras =
        memory_reserve(scene->cameras, &scene->camera_capacity,
                       scene->camera_count + pose->camera_count, sizeof *scene->cameras);
    for (size_t i = 0; i < pose->camera_count && scale > 0; i++) {
        struct model_camera camera = pose->cameras[i];
        camera.pose = mat4_multiply(&placing->matrix, &camera.pose);
        camera.ortho_height *= scale;
        camera.near *= scale;
        camera.far *= scale;
        scene->cameras[scene->camera_count++] = camera;
    }
}

static bool add_posed(struct placing *placing, struct arena *scratch, struct error *err)
{
    struct scene *scene = placing->scene;
    const struct job_object *object = placing->object;
    const struct model *model = placing->loaded->model;
    const struct limits *limits = placing->library->limits;
    int animation, variant;
    if (!select_pose(&animation, &variant, object, model, err) ||
        !style_nodes(placing, scratch, err))
        return false;
    scene->any_animated |= animation != POSE_NONE;
    if (animation != POSE_NONE)
        scene->animation_end = fmax(scene->animation_end, model_animation_end(model, animation));
    struct optional_number time = placing->options.time;
    if (object->animation.given && !time.given)
        warnings_add(placing->library->warnings,
                     "%s.animation: it has no effect without scene.time or frames.animate",
                     object->path);

    struct mat4 adjusted = adjustment(object, model, placing->options.up, scratch);
    placing->matrix = object->origin.value == ORIGIN_FILE
                          ? mat4_multiply(&placing->matrix, &adjusted)
                          : place_by_origin(placing, &adjusted, scratch);
    const struct job_joint *const *joints = NULL;
    if (object->joint_count &&
        !(joints = joints_match(object, model, scratch, placing->library->warnings, err)))
        return false;
    /* A robot's pose is its own, so that it can move while the rest of the scene is kept. */
    struct shared_pose shared =
        joints ? with_geometries(placing, model_pose_with_joints(model, joints, &scene->arena))
               : share_pose(placing, time.given ? animation : POSE_NONE, variant);
    if (!check_posed_bytes(scene->arena.bytes, limits, err))
        return false;
    struct object_frame *frame = &scene->frames[scene->building];
    frame->model = model;
    frame->model_to_world = placing->matrix;
    frame->node_matrices = shared.pose.node_matrices;
    frame->instances = shared.pose.instances;
    frame->geometries = shared.geometries;
    if (object->lights.value && object->visible.value)
        add_lights(placing, &shared.pose);
    if (scene->light_count > limits->lights)
        return FAIL(err, ERROR_LIMIT, "the models have more lights than the limit lights, %" PRIu64,
                    limits->lights);
    add_cameras(placing, &shared.pose);
    return add_instances(placing, &shared, err);
}

bool scene_add_model(struct scene *scene, const struct job_object *object, struct mat4 placement,
                     struct scene_options options, struct library *library, struct error *err)
{
    const struct loaded_model *loaded = library_model(library, object->model, err);
    if (!loaded) {
        error_set_path(err, "%s.model", object->path);
        return false;
    }
    struct placing placing = {scene, library, object, loaded, options, placement, NULL};
    struct arena scratch = {0};
    bool ok = add_posed(&placing, &scratch, err);
    arena_release(&scratch);
    return ok;
}

bool scene_check_poses(const struct job_object *objects, size_t count, struct scene_options options,
                       struct library *library, struct error *err)
{
    struct string_set keys = {0};
    size_t bytes = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (!objects[i].model)
            continue;
        const struct loaded_model *loaded = library_model(library, objects[i].model, err);
        int animation, variant;
        if (!loaded) {
            error_set_path(err, "%s.model", objects[i].path);
            ok = err->code == ERROR_MISSING_FILES;
        } else if (select_pose(&animation, &variant, &objects[i], loaded->model, err)) {
            size_t known = keys.count;
            if (number_pose(&keys, loaded, options.time.given ? animation : POSE_NONE, variant) ==
                known)
                bytes += model_deformable_bytes(loaded->model);
            ok = check_posed_bytes(bytes, library->limits, err);
            error_set_path(err, "%s", objects[i].path);
        }
    }
    string_set_release(&keys);
    return ok;
}

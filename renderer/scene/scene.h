/* A job's objects at one time, as a flat list of meshes placed in the world. No drawing. */
#pragma once

#include "renderer/scene/surface.h"

struct draw {
    struct geometry *geometry;
    const struct surface *surface;
    struct mat4 matrix;
    struct box bounds; /* in the world; may be loose */
    size_t object;     /* its place in the job */
    uint16_t id, label;
    bool shadow_catcher;
    bool convex; /* so it cannot shadow itself */
};

/* Points and lines without normals are unlit too. */
static inline bool draw_is_lit(const struct draw *draw)
{
    const struct mesh *mesh = draw->geometry->mesh;
    return !draw->shadow_catcher && !draw->surface->material.unlit &&
           (mesh->topology == TOPOLOGY_TRIANGLES || mesh->attributes[ATTRIBUTE_NORMAL]);
}

static inline bool draw_is_blended(const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    return (material->alpha_mode == ALPHA_BLEND || material->glass) && !draw->shadow_catcher;
}

struct scene_object {
    size_t first_draw, draw_count;
};

struct shared_pose {
    struct model_pose pose;
    struct geometry **geometries; /* for each instance */
};

/* Zeroed: empty. */
struct scene {
    struct draw *draws;
    size_t draw_count, draw_capacity;
    struct scene_object *objects;
    size_t object_count;
    struct job_light *lights; /* the models' own */
    size_t light_count, light_capacity;
    struct model_camera *cameras;
    size_t camera_count, camera_capacity;

    struct box bounds;
    /* The same without a floor or backdrop, which may be any size: this is the scale of what
     * there is to see, and all that can take part in a shadow has a part of itself in it. */
    struct box subject;
    /* How many meshes with maps a line through the scene meets, on average, going by their boxes.
     */
    double mapped_layers;
    bool any_blended, any_animated;
    size_t vertex_count;
    double animation_end; /* of the longest that is playing */

    /* Objects that pose a model alike share the pose. There is one for each key. */
    struct string_set pose_keys;
    struct shared_pose *poses;
    size_t pose_capacity;
    struct geometry **deformed;
    size_t deformed_count, deformed_capacity;
    struct arena arena;
};

struct scene_options {
    struct optional_number time;
    bool coverage_only; /* see surface_source */
};

/* Fills an empty scene. Its textures are only asked for: see library_load_textures. It goes on
 * past an object whose files are wanted, and then fails with ERROR_MISSING_FILES.
 * Release the scene whether or not this succeeds. */
bool scene_build(struct scene *scene, const struct job_object *objects, size_t count,
                 struct scene_options options, struct library *library, struct error *err);
void scene_release(struct scene *scene);

/* The tight box around a mesh's vertices under `matrix`. */
struct box mesh_bounds_under(const struct mesh *mesh, const struct mat4 *matrix);
struct box scene_object_bounds(const struct scene *scene, size_t object);

/* For scene.c and model_object.c */

/* Sets the draw's bounds and object. */
bool scene_add_draw(struct scene *scene, struct draw draw, const struct limits *limits,
                    struct error *err);
bool scene_add_model(struct scene *scene, const struct job_object *object, struct mat4 placement,
                     struct scene_options options, struct library *library, struct error *err);
/* Loads the models, and fails if their poses would pass the limit, before any is made. */
bool scene_check_poses(const struct job_object *objects, size_t count, struct scene_options options,
                       struct library *library, struct error *err);
bool scene_refuse_mapping(const struct job_material *material, struct error *err);

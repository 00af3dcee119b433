/* A job's objects at one time, as a flat list of meshes placed in the world. No drawing. */
#pragma once

#include "renderer/scene/ground.h"
#include "renderer/scene/surface.h"

/* What batching and instances read comes first, within one cache line or two. */
struct draw {
    struct geometry *geometry;
    struct geometry *shown; /* the same, or finer (roundness.h), or ribbons (strokes.h) */
    const struct surface *surface;
    uint16_t id, label;
    bool shadow_catcher, outside_data;
    bool convex;   /* so it cannot shadow itself */
    bool mirrored; /* by its matrix */
    struct {
        enum shape shape;
        int least_segments; /* 0 unless it is a round shape whose segments are ours to choose */
    } round;
    uint32_t instance; /* in its model's pose */
    size_t object;     /* its place in the job */
    struct mat4 matrix;
    struct box bounds; /* in the world; may be loose */
};

/* Points and lines without normals are unlit too. */
static inline bool draw_is_lit(const struct draw *draw)
{
    const struct mesh *mesh = draw->geometry->mesh;
    return !draw->shadow_catcher && !draw->surface->material.unlit &&
           (mesh->topology == TOPOLOGY_TRIANGLES || mesh->attributes[ATTRIBUTE_NORMAL]);
}

static inline bool draw_emits(const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    return !material->unlit &&
           (material->emission[0] > 0 || material->emission[1] > 0 || material->emission[2] > 0);
}

/* From this alpha up, a blended surface is as good as opaque: filtering may round 1 down. */
#define SOLID_ALPHA 0.9999F

/* Exporters often mark a material as blended that is opaque, or opaque but for its fringes. Such
 * parts go to the G-buffer. */
static inline bool draw_has_solid_parts(const struct draw *draw)
{
    const struct material *material = &draw->surface->material;
    if (draw->surface->is_edge)
        return false;
    return draw->shadow_catcher || (!material->glass && (material->alpha_mode != ALPHA_BLEND ||
                                                         material->color[3] >= SOLID_ALPHA));
}

static inline bool draw_has_blended_parts(const struct draw *draw)
{
    const struct surface *surface = draw->surface;
    bool alpha_varies = surface->textures[MAP_COLOR] || surface->textures[MAP_OPACITY] ||
                        draw->geometry->mesh->attributes[ATTRIBUTE_COLOR];
    return !draw_has_solid_parts(draw) ||
           (!draw->shadow_catcher && surface->material.alpha_mode == ALPHA_BLEND && alpha_varies);
}

struct extent {
    struct box bounds;
    /* The same without a floor or backdrop, which may be any size: this is the scale of what
     * there is to see, and all that can take part in a shadow has a part of itself in it. */
    struct box subject;
};

struct scene_object {
    size_t first_draw, draw_count;
    size_t first_light, light_count;
    bool has_lights_or_cameras;
};

/* Where an object is, whether or not it is visible. */
struct object_frame {
    struct mat4 placement; /* to the world, from the space that its children are placed in */
    struct mat4
        model_to_world; /* with `origin`, `normalize` and a model's turn to the world's up */
    bool is_shape;
    const char *file; /* NULL unless it is a model, which the rest is for */
    const struct model *model;
    const struct mat4 *node_matrices;
    const struct model_instance *instances;
    struct geometry *const *geometries; /* for each instance */
};

struct shared_pose {
    struct model_pose pose;
    struct geometry **geometries; /* for each instance */
};

/* How many draws are of each kind, so that no frame searches a crowd for what it lacks. */
struct draw_census {
    long round; /* with segments that are ours to choose */
    long catchers, outside_data, unlit, emitting, with_relief_shadows;
};

/* Zeroed: empty. */
struct scene {
    struct draw *draws;
    size_t draw_count, draw_capacity;
    struct scene_object *objects;
    struct object_frame *frames; /* for each object */
    size_t object_count;
    struct job_light *lights; /* the models' own */
    size_t light_count, light_capacity;
    struct model_camera *cameras;
    size_t camera_count, camera_capacity;

    enum up_axis up;
    struct ground ground;
    const struct scene *unspun; /* in a spin, the same before `spin` turns it; else NULL */
    struct mat4 spin;
    bool any_animated, any_parented;
    size_t vertex_count;
    struct draw_census census;
    double animation_end; /* of the longest that is playing */

    /* Objects that pose a model alike share the pose. There is one for each key. */
    struct string_set pose_keys;
    struct shared_pose *poses;
    size_t pose_capacity;
    struct geometry **deformed;
    size_t deformed_count, deformed_capacity;
    void *surface_index; /* see scene_share_surface */
    struct arena arena;
    size_t built_bytes; /* of the arena, before any update */
    size_t building;    /* the object that new draws belong to */
};

struct scene_options {
    struct optional_number time;
    bool coverage_only; /* see surface_source */
    enum up_axis up;
    bool ignore_parents;      /* for a list that is not the whole scene */
    const struct mat4 *outer; /* to the world: a spin's turn, or an object's parent; or NULL */
};

void scene_release(struct scene *scene);

/* The tight box around a mesh's vertices under `matrix`. */
struct box mesh_bounds_under(const struct mesh *mesh, const struct mat4 *matrix);
/* The same, and faster from the second time on. */
struct box geometry_bounds_under(struct geometry *geometry, const struct mat4 *matrix);
struct box scene_object_bounds(const struct scene *scene, size_t object);

/* For the files that build one */

/* The scene's one copy of an equal surface. */
const struct surface *scene_share_surface(struct scene *scene, const struct surface *surface);

/* Sets the draw's bounds, object, `shown` and `mirrored`. */
bool scene_add_draw(struct scene *scene, struct draw draw, const struct limits *limits,
                    struct error *err);
/* Takes an object's draws out of the scene's sums. They stay in the list. */
void scene_discount_object(struct scene *scene, size_t object);
bool scene_refuse_mapping(const struct job_material *material, struct error *err);

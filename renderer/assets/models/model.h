/* A model file, read into one form whatever its format, and posed at a time. No GL.
 * A loaded model never changes, and does not depend on the name or the job it came from. */
#pragma once

#include "protocol/material_table.h"
#include "renderer/assets/meshes/mesh.h"

enum texture_wrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };
enum mip_filter { MIP_LINEAR, MIP_NEAREST, MIP_NONE };

/* Zero is the default: repeat, trilinear. */
struct sampler {
    enum texture_wrap wrap_u, wrap_v;
    bool magnify_nearest, minify_nearest;
    enum mip_filter mip;
};

/* An image that is still encoded: the renderer decodes only those that a job draws. */
struct model_image {
    const char *label;     /* for messages: the reference, or a place such as "images[2]" */
    const char *reference; /* for files_find_reference; NULL if embedded */
    struct bytes embedded;
};

struct material_map {
    const struct model_image *image; /* NULL: no map */
    struct sampler sampler;
    int uv_set;            /* 0 or 1: ATTRIBUTE_UV0 or ATTRIBUTE_UV1 */
    float transform[2][3]; /* rows that take (u, v, 1) to the image */
};

static inline bool material_maps_coincide(const struct material_map *a,
                                          const struct material_map *b)
{
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 3; column++)
            if (a->transform[row][column] != b->transform[row][column])
                return false;
    return a->uv_set == b->uv_set;
}

/* Whether it is read at the first UV set, as that is. */
static inline bool material_map_is_plain(const struct material_map *map)
{
    return material_maps_coincide(map, &(struct material_map){.transform = {{1, 0, 0}, {0, 1, 0}}});
}

struct material {
    float color[4], emission[3]; /* linear; emission may exceed 1 */
    float metallic, roughness;
    float normal_scale, occlusion_strength;
    enum alpha_mode alpha_mode;
    float alpha_cutoff;
    bool unlit, double_sided;
    bool specular_glossiness; /* these two then stand in for metallic and roughness */
    float specular[3], glossiness;
    bool glass; /* drawn blended, whatever the alpha mode */
    float transmission;
    struct material_map maps[MAP_COUNT];
};

/* glTF's default material, with every map's transform the identity. */
struct material material_default(void);

struct model_node {
    const char *name; /* "" if it has none */
    int parent;       /* -1, or a node earlier in the list */
};

struct model_camera {
    const char *name, *node_name; /* "" if there is none */
    int index;                    /* the file's number for it */
    struct mat4 pose;             /* looks down -Z, +Y up; may carry the nodes' scale */
    bool orthographic;
    double fov_y; /* radians */
    double ortho_height;
    double aspect;    /* width over height; 0 if it is the image's */
    double near, far; /* far is 0 if it is infinite */
};

/* What callers may read. The loaders keep more behind it. */
struct model {
    const struct mesh *meshes; /* one for each primitive, undeformed */
    size_t mesh_count;
    const struct model_node *nodes; /* those of the scene that is shown */
    size_t node_count;
    const char *const *animation_names, *const *variant_names; /* "" if unnamed */
    size_t animation_count, variant_count;
    struct mat4 axes;           /* the turn from the file's axes to Y up, which the nodes include */
    struct string_set warnings; /* what was left out or approximated; without the file's name */
    size_t bytes;               /* of memory */
};

/* Reads glTF, GLB, OBJ, PLY, STL, FBX or Collada. Fails with bad_asset, unsupported or limit,
 * naming the file and the place in it. If the client must send a buffer or a material file first,
 * it notes those and the images known so far, and fails with ERROR_MISSING_FILES. */
struct model *model_load(const struct file *file, struct file_set *files,
                         const struct limits *limits, struct error *err);

/* Accepts NULL. */
void model_destroy(struct model *model);

/* Whether loading `file`, which has the key of the file that `model` came from, would give this
 * model again: its buffers and material files are looked up and their keys compared. */
bool model_is_current(const struct model *model, const struct file *file, struct file_set *files);

/* The time of an animation's last key frame. */
double model_animation_end(const struct model *model, size_t animation);

struct model_instance {
    size_t mesh;                     /* in model->meshes */
    const struct mesh *deformed;     /* the same with its skin and morphs applied, or NULL */
    const struct material *material; /* never NULL; lives as long as the model */
    struct mat4 matrix;              /* to the model's space */
    size_t node;
    size_t mover; /* instances with the same one move as a rigid whole, or by their skins */
};

struct model_pose {
    const struct model_instance *instances; /* the same ones in the same order at any time */
    size_t instance_count;
    const struct model_camera *cameras;
    size_t camera_count;
    const struct job_light *lights; /* in the model's space */
    const size_t *light_nodes;
    size_t light_count;
};

/* Of the positions that a pose may have to store: those of skinned and morphed meshes. */
size_t model_deformable_bytes(const struct model *model);

enum { POSE_NONE = -1 };

/* The model at `time`, which is held within the animation's key frames. POSE_NONE stands for the
 * rest pose, and for the default materials. The result lives in `arena`. */
struct model_pose model_pose(const struct model *model, int animation, double time, int variant,
                             struct arena *arena);

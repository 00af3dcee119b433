/* The whole of a model: what the readers fill in and model_pose reads. Private to this folder. */
#pragma once

#include "renderer/assets/models/model.h"
#include "renderer/assets/models/track.h"

struct variant_material {
    int variant;
    const struct material *material;
};

/* What is added to each attribute at a weight of 1, laid out like the attribute, or NULL. */
struct morph_target {
    const float *offsets[ATTRIBUTE_COUNT];
};

/* Four joints for each vertex, as places in the skin, and their weights. */
struct influence_set {
    const float *joints, *weights;
};

/* What goes with the mesh of the same number. */
struct primitive {
    const struct material *material;
    const struct variant_material *variants;
    const struct morph_target *targets;
    const struct influence_set *influences;
    size_t variant_count, target_count, influence_count;
    size_t joints_needed; /* one more than the highest joint that has a weight */
};

struct skin {
    size_t joint_count;
    const size_t *joints; /* nodes */
    const struct mat4 *inverse_bind;
};

struct transform {
    double translation[3], rotation[4], scale[3];
};

static const struct transform transform_identity = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};

/* What goes with the model_node of the same number. */
struct node {
    struct transform transform;
    const struct mat4 *matrix; /* stands in for `transform` unless an animation moves the node */
    size_t first_mesh, mesh_count;
    const struct skin *skin; /* one of the model's, or NULL */
    const double *weights;   /* one for each morph target of its meshes */
    size_t weight_count;
    const struct transform *copies; /* NULL: the meshes are drawn once */
    size_t copy_count;
    const struct model_camera *camera; /* these two before they are placed; may be NULL */
    const struct job_light *light;
};

struct animation {
    const struct track *tracks;
    size_t track_count;
    double end;
};

/* Another file that the model was made from, or would have been if it existed. They are listed as
 * they were read: once an MTL file has changed, its old images must not be asked for. */
struct dependency {
    const char *reference;
    bool found;
    struct content_key key;
    struct model *part; /* what it holds, if it is a robot's mesh; this model owns it */
    const struct dependency *next;
};

struct model_data {
    struct model model; /* first, so that a pointer to one is a pointer to the other */
    const struct primitive *primitives;
    /* model.nodes and this go on past model.node_count with nodes that are not shown: a joint
     * may be one of those. */
    const struct node *nodes;
    size_t all_node_count;
    const struct skin *skins;
    size_t skin_count;
    const struct animation *animations;
    const struct dependency *dependencies;
    struct arena arena;
};

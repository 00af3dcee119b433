/* A model file, read into one form whatever its format. No GL.
 * A loaded model never changes, and does not depend on the name or the job it came from. */
#pragma once

#include "renderer/assets/meshes/mesh.h"
#include "renderer/assets/models/material.h"

struct model_node {
    const char *name; /* "" if it has none */
    int parent;       /* -1, or a node earlier in the list */
    bool is_link;     /* of a robot: a part of its own, and not a piece of the one above it */
};

enum joint_type {
    JOINT_FIXED,
    JOINT_REVOLUTE, /* also without limits */
    JOINT_PRISMATIC,
    JOINT_PLANAR,
    JOINT_SPHERICAL,
    JOINT_FLOATING
};

struct model_joint {
    const char *name;
    enum joint_type type;
    size_t node;         /* the link that it moves */
    struct vec3 axis;    /* of length 1, in that link's space */
    double lower, upper; /* infinite if it has none */
    int leader;          /* the joint that it mimics, which mimics none; or -1 */
    double multiplier, offset;
};

/* Whether one number sets it. */
static inline bool joint_is_single(const struct model_joint *joint)
{
    return joint->type == JOINT_REVOLUTE || joint->type == JOINT_PRISMATIC;
}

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

struct model_material {
    const char *name; /* "" if it has none */
    const struct material *material;
};

/* What callers may read. The loaders keep more behind it. */
struct model {
    const struct mesh *meshes; /* one for each primitive, undeformed */
    size_t mesh_count;
    const struct model_node *nodes; /* those of the scene that is shown */
    size_t node_count;
    struct model_material *materials; /* those of the file that a mesh or a variant uses */
    size_t material_count, material_capacity;
    const char *const *animation_names, *const *variant_names; /* "" if unnamed */
    size_t animation_count, variant_count;
    struct string_set joint_names;    /* a robot's, in the file's order */
    const struct model_joint *joints; /* for each name */
    struct optional_int up; /* enum up_axis: of the model's space, if its format has one */
    struct mat4 axes; /* the turn from the file's axes to the model's, which the nodes include */
    struct string_set warnings; /* what was left out or approximated; without the file's name */
    size_t bytes;               /* of memory */
};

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
    const struct mat4 *node_matrices; /* from each node's space to the model's */
    const struct model_camera *cameras;
    size_t camera_count;
    const struct job_light *lights; /* in the model's space */
    const size_t *light_nodes;
    size_t light_count;
};

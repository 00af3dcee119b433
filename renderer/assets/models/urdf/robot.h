/* The state of reading one URDF. */
#pragma once

#include "renderer/assets/models/urdf/values.h"

struct robot_node {
    struct model_node link;
    struct mat4 matrix;
    const struct element *element; /* of a link that the file defines; else NULL */
    bool has_mesh;
    size_t mesh;
};

struct robot {
    struct loader *loader;
    const struct element *root;
    const char *shown; /* "visual" or "collision" */

    /* The links, each after the one above it, and then a node for each mesh that they show. */
    struct robot_node *nodes;
    size_t node_count, node_capacity;

    struct string_set paint_keys; /* materials' names, and the whole texts of those in use */
    struct known_paint {
        const struct element *element;
        const struct paint *paint; /* of a whole text */
    } * paints;
    size_t paint_capacity;
};

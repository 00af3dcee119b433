/* The straight pieces that are drawn with a width: a mesh's own lines, or its feature edges. No GL.
 */
#pragma once

#include "renderer/assets/meshes/mesh.h"

struct segment {
    uint32_t ends[2];  /* the mesh's vertices */
    uint32_t faces[2]; /* of an edge: the third corners of its two triangles, or twice of its one */
    bool joined[2];    /* another segment goes on from that end */
};

/* Free its items. */
struct segment_list {
    struct segment *items;
    size_t count;
    bool are_edges;
};

struct segment_list segments_of_lines(const struct mesh *mesh);

/* Borders, and where faces meet at more than `degrees`; with 0, every edge. How the triangles are
 * wound does not matter, and a face that is there twice counts once. */
struct segment_list segments_of_edges(const struct mesh *mesh, double degrees);

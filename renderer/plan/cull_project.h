/* The first half of culling: projects triangles eight at a time, and drops those that are out of
 * view, face away, or have no sample in their bounding box. */
#pragma once

#include "renderer/plan/cull_screen.h"
#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

/* A draw as a view sees it. */
struct projector {
    const struct mesh *mesh;
    const struct culling *culling;
    float rows[3][4]; /* give x and y from the principal point, times depth if in perspective */
    float center[2], size[2], near;
    float depth_range; /* of an orthographic lens; 0 for a perspective */
    float front_sign;  /* of a front face's area; 0 if both sides are drawn */
    bool occludes;
};

struct projector projector_of(const struct draw *draw, const struct mat4 *model_view,
                              const struct view *view, const struct culling *culling);

enum { BATCH_CLUSTERS = 16, BATCH_TRIANGLES = BATCH_CLUSTERS * CLUSTER_TRIANGLES };

/* Neighbouring clusters of one draw. */
struct triangle_batch {
    const struct projector *projector;
    const struct cluster *clusters;
    size_t cluster_count;
    uint64_t *kept; /* a bit for each triangle, in a word for each cluster */

    /* Those that are still in doubt. The caller frees both arrays. */
    struct screen_triangle *triangles;
    struct row_span *spans;
    size_t triangle_count;
    struct rect rect; /* the pixels in which they may cover samples */
    bool unbounded;   /* some could not be projected, and have been kept */
};

/* Fills in the second group of members. */
void batch_project(struct triangle_batch *batch);

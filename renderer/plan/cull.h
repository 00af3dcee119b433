/* Finds the triangles that cannot change a sample: those that cover none, face away or are hidden.
 * llvmpipe spends about ten times as long on each as this does.
 *
 * Rounding never drops a triangle that GL would draw. But llvmpipe has a second test of facing, in
 * floats, for triangles that are near a clipped one in the index list. So whether it draws a needle
 * that its snapping turns over depends on the neighbours, and thereby on what is culled. */
#pragma once

#include "renderer/plan/cull_screen.h"
#include "renderer/plan/request.h"

struct cull_item {
    const struct draw *draw; /* of triangles */
    const struct mat4 *model_view;

    const uint64_t *kept; /* a bit for each triangle, in a word for each cluster */
    struct rect rect;     /* the pixels that those may cover; it comes in as a loose bound */
};

/* It is fastest with the items from front to back. `kept` lives in `arena`. */
void cull_triangles(struct cull_item *items, size_t count, const struct plan_request *request,
                    const struct view *view, const struct culling *culling, struct arena *arena);

/* How each id is drawn with nothing in front of it. Ids whose rects are apart share a layer, and a
 * sheet has a layer in each of a target's four bytes. */
#pragma once

#include "renderer/plan/coverage.h"
#include "renderer/scene/id_list.h"

enum { SHEET_LAYERS = 4, SHEET_CELLS = 64 };

/* A view is so many cells wide and high, and no two silhouettes of a layer share one. */
static inline int sheet_cell(int pixel, int side)
{
    return pixel * SHEET_CELLS / side;
}

static inline struct rect sheet_cells(struct rect rect, const struct view *view)
{
    return (struct rect){sheet_cell(rect.left, view->width), sheet_cell(rect.top, view->height),
                         sheet_cell(rect.right - 1, view->width) + 1,
                         sheet_cell(rect.bottom - 1, view->height) + 1};
}

struct silhouette {
    uint16_t id;
    int layer;
    struct rect rect;
};

struct sheet {
    const struct plan_view *view;
    int left;     /* with the view's `top`, where it lies in the image */
    bool outside; /* it lies beside the image */
    struct coverage_meshes layers[SHEET_LAYERS];
    int layer_count;
    struct silhouette *silhouettes;
    size_t count;
    struct rect covered;
    struct sheet *next;
};

/* For the image or a band of it. Unless a lens distorts it, ids with a label are also followed for
 * one image's size beyond each edge. Sets *culled for the request, if the view is better off with
 * the same triangles than with culling them again. Both live as long as the plan. */
const struct sheet *silhouettes_plan(struct plan *plan, const struct plan_view *view,
                                     const struct placed_draw *const **culled);

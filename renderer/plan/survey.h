/* What the whole view shows, also where the frame is drawn in bands. */
#pragma once

#include "renderer/plan/request.h"

static inline unsigned draw_lobes(const struct draw *draw)
{
    return draw->surface->lobes && draw_is_lit(draw) ? draw->surface->lobes : 0;
}

/* By its far end, a floor comes after what stands on it, and is shaded only where seen. */
static inline double draw_order(const struct draw *draw, const struct mat4 *model_view)
{
    return -box_span(draw->geometry->mesh->bounds, model_view->m[2]).least;
}

/* Whether any glass in view blurs, shifts, or parts the colours of what is behind it. */
struct glass_survey {
    bool rough, thick, dispersing;
    bool layered; /* and whether that may be other glass or a blended surface */
};

struct survey {
    struct rect *rects;       /* for each of the scene's draws, the pixels that it may cover */
    struct mat4 *model_views; /* for each too */
    double *orders;           /* and its draw_order */
    bool *counted;            /* for each draw: it is in view, or a neighbour of one that is */
    struct extent extent;     /* of those, if the frame has maps or post effects */
    /* How many of their meshes with maps a line through them meets, on average, going by boxes. */
    double mapped_layers;
    size_t draw_count, vertex_count;
    const struct draw *lit;      /* one in view that is lit from the G-buffer, or NULL */
    const struct draw *glossy;   /* the same, and smooth enough to show 8-bit normals' steps */
    unsigned lobes, solid_lobes; /* enum lobe: of all in view, and of what the G-buffer holds */
    struct glass_survey glass;
};

static inline bool survey_has_glass(const struct survey *survey)
{
    return survey->lobes & LOBE_TRANSMISSION;
}

/* The result lives in `arena`. */
struct survey survey_view(const struct plan_request *request, struct arena *arena);

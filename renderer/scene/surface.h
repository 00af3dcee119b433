/* A material as it is drawn: a model's, with the job's changes, and with its textures. */
#pragma once

#include "renderer/scene/textures.h"

struct surface {
    struct material material; /* its maps' images mean nothing here: see `textures` */
    const struct texture *textures[MAP_COUNT];
    enum mapping mapping; /* one whose maps are there */
    unsigned lobes;       /* enum lobe: those that have an effect */
    float height_scale, uv_scale[2];
    float point_size, line_width; /* pixels; 0 for the default */
    struct {
        float width, angle, color[4]; /* a width of 0: it has none */
    } edges;
    bool is_edge; /* of those edges themselves, with their angle and a line_width */
    bool white_is_deep;
    bool lacks_mapping; /* the job's `mapping` needs a map that this material does not name */

    /* scene_share_surface sets these. */
    const struct surface *family; /* the same for all that differ only in their own factors */
    float encoded_color[3];       /* in sRGB */
};

/* Each instance of a draw has its own colour, metallic, roughness and emission, which lie within
 * this many floats. No shader variant may depend on them. */
enum { OWN_FACTOR_FLOATS = 12 };

struct surface_source {
    const struct job_object *object;
    const struct material *base;        /* the model's; NULL for a shape or a mesh */
    const struct job_material *changes; /* or NULL */
    const struct mat4 *placement;       /* of the model as a whole */
    bool has_uvs;
    bool coverage_only; /* no output needs more of it than where it is cut out */
};

bool surface_init(struct surface *surface, const struct surface_source *source,
                  struct library *library, struct error *err);

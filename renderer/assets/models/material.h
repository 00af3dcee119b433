/* A material as a model has it, whatever its format. */
#pragma once

#include "protocol/job.h"
#include "protocol/material_table.h"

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
    const char *via;       /* the reference of a robot's mesh file, if `reference` is that file's */
    struct bytes embedded;
};

struct material_map {
    const struct model_image *image; /* NULL: no map */
    struct sampler sampler;
    int uv_set;            /* 0 or 1: ATTRIBUTE_UV0 or ATTRIBUTE_UV1 */
    float transform[2][3]; /* rows that take (u, v, 1) to the image */
};

/* No image, and the identity as its transform. */
static const struct material_map material_no_map = {.transform = {{1, 0, 0}, {0, 1, 0}}};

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
    return material_maps_coincide(map, &material_no_map);
}

struct material {
    union { /* the factors by name, and all in a row */
        struct {
            MATERIAL_FACTORS(AS_FLOATS)
        };
        float factors[FACTOR_FLOATS];
    };
    enum alpha_mode alpha_mode;
    float alpha_cutoff;
    bool unlit, double_sided;
    /* glossy_color and glossiness stand in for metallic and roughness, also in their map's sRGB
     * and alpha, and `color` is the diffuse colour. */
    bool specular_glossiness;
    bool glass; /* it transmits, so it is drawn blended; scene/surface.c sets this */
    struct material_map maps[MAP_COUNT];
};

/* Sets each of a factor's components. */
void material_fill(struct material *material, const struct material_factor_row *factor,
                   float value);

/* glTF's default material. */
struct material material_default(void);

/* For formats with no notion of metal or of a back face: white under vertex colours or a texture,
 * and else light grey. */
struct material material_plain(bool coloured);

/* The images that assimp's materials name, and what their pixels say of their purpose. Functions
 * that read pixels set wants_images if the client has the file. */
#pragma once

#include "renderer/assets/models/assimp/conversion.h"

/* The shares of an image's pixels in which a channel is empty, and neither empty nor full. */
struct coverage {
    double clear, partial;
};

struct import_image {
    struct model_image image;
    const struct model_image *normals, *opacities, *cut_out;
    const struct import_image *cut_by; /* the opacity map in `cut_out` */
    struct coverage of_alpha, of_opacities;
    bool alpha_is_measured, normals_are_made, opacities_are_made;
};

struct import_image *import_image(struct import *import, const char *name);
/* Zero if it has no alpha, or one that is empty throughout and so was never filled in. */
struct coverage import_alpha_coverage(struct import *import, struct import_image *subject);
/* Fills in `opacities`, whose red is the image's alpha if that has a shape, and else its grey. */
void import_opacity_map(struct import *import, struct import_image *subject);
/* The colour map with the opacity map as its alpha, so that its hidden texels can be kept from
 * darkening the rest; NULL if either cannot be read. */
const struct model_image *import_cut_out(struct import *import, struct import_image *color,
                                         const struct import_image *opacity);
/* Exporters write both normals and heights as "bump" maps; heights are turned into normals. */
const struct model_image *import_normal_map(struct import *import, struct import_image *subject);

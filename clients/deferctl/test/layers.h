/* The channels that a baseline holds, each as a PNG file: how they are stored, compared and shown.
 * docs/regression-tests.md describes the stored format, which changes only with its version. */
#pragma once

#include "clients/deferctl/test/compare.h"
#include "protocol/channels.h"

enum layer {
    LAYER_COLOR,
    LAYER_ALBEDO,
    LAYER_NORMAL,
    LAYER_DEPTH,
    LAYER_METALLIC,
    LAYER_ROUGHNESS,
    LAYER_OCCLUSION,
    LAYER_EMISSION,
    LAYER_ID,
    LAYER_LABEL,
    LAYER_FIRST_LOBE, /* a baseline has these only for the lobes that its frames show */
    LAYER_NODE = LAYER_FIRST_LOBE + 20, /* names what changed, and is not compared itself */
    LAYER_COUNT
};

const struct channel_row *layer_channel(enum layer layer);
const char *layer_name(enum layer layer);
struct sensitivity layer_sensitivity(enum layer layer);

/* The stored form of the server's .npy file, which must have this size. */
bool layer_from_npy(enum layer layer, struct bytes npy, int width, int height,
                    struct picture *stored, struct error *err);

/* The stored form of a lobe's layer in a frame without that lobe, from the frame's stored depth. */
struct picture layer_without_lobe(enum layer layer, const struct picture *depth);

/* Whether this can be the stored form of an image of that size. The others below rely on it. */
bool layer_fits(enum layer layer, const struct picture *stored, int width, int height);

struct plane layer_plane(enum layer layer, const struct picture *stored);

/* Pictures for people of two planes of this layer, on one scale. */
void layer_draw(enum layer layer, const struct plane planes[2], struct picture drawn[2]);

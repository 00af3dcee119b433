/* The table of channels. The parser, the planner, the encoders, `status`, the clients and the
 * manual all read it. A new channel is a row here and, if it is decoded, a branch in
 * renderer/shaders/channel.frag.glsl; then `make update-job-docs`. */
#pragma once

#include "protocol/lobes.h"

#include <stdbool.h>
#include <stddef.h>

/* Where a channel's pixels come from. */
enum channel_source {
    SOURCE_PICTURE,
    SOURCE_RADIANCE,
    SOURCE_DECODED, /* by its function in shaders/channel.frag.glsl */
    SOURCE_DEPTH,   /* the same, unless the depth buffer can be read as it is */
    SOURCE_TRACED,  /* from the vertices, by shaders/material/trace.frag.glsl */
    SOURCE_ANNOTATIONS,
    SOURCE_IDS,
    SOURCE_TARGET0,
    SOURCE_TARGET1,
    SOURCE_TARGET2,
};

/* What a decoded channel reads beyond depth. A frame computes only what its channels need. */
enum channel_need {
    NEEDS_MATERIALS = 1 << 0, /* more of a surface than where it is */
    NEEDS_EMISSION = 1 << 1,
    NEEDS_SSAO = 1 << 2,
    NEEDS_UVS = 1 << 3,
    NEEDS_LIGHT_LISTS = 1 << 4,
    NEEDS_TRUTH = 1 << 5, /* the position and normal before they were packed */
};

/* What a channel's numbers are. These are bits, so that a format can list those that it takes. */
enum channel_values {
    VALUES_BYTES = 1 << 0,  /* uint8 */
    VALUES_NAMES = 1 << 1,  /* uint16 that stand for things, and have no order */
    VALUES_COUNTS = 1 << 2, /* uint16 */
    VALUES_METRES = 1 << 3, /* one float32, above 0 on a surface */
    VALUES_REAL = 1 << 4,   /* float32 */
    VALUES_TEXT = 1 << 5,   /* JSON, and no image */
};

/* How a channel is shown as a picture. */
enum channel_look {
    LOOK_BYTES,       /* as they are */
    LOOK_LIGHT,       /* sRGB-encoded */
    LOOK_FRACTION,    /* 0 to 1 */
    LOOK_DIRECTION,   /* -1 to 1 */
    LOOK_REPEATING,   /* 0 to 1, again and again */
    LOOK_LOW_BRIGHT,  /* ranged over the surfaces */
    LOOK_HIGH_BRIGHT, /* the same, the other way round */
    LOOK_FALSE_COLOR,
    LOOK_RAMP,
    LOOK_MOTION, /* a hue for each direction */
};

enum space { SPACE_VIEW, SPACE_WORLD };

/* How `deferctl test` judges and explains a change, if baselines hold the channel. */
struct channel_comparison {
    float rounding; /* a little more than one step of the coarsest G-buffer; for metres, a ratio */
    bool seams;     /* the values come from maps that are read from the nearest mipmap alone */
    const char *noun; /* in "normals changed", if it is not the name */
};

struct channel_row {
    const char *name;
    const char *doc; /* Markdown; the viewer shows the first sentence */
    enum channel_values values;
    enum channel_look look;
    const char *letters;  /* one for each component, if there are several */
    const char *look_doc; /* if the look's usual words do not fit */
    struct channel_comparison compared;

    enum channel_source source;
    unsigned needs; /* enum channel_need */
    unsigned lobes; /* enum lobe: where a surface lacks it, the channel has its default */
    int word;       /* which of the two in a RASTER_WHOLE */

    enum space space; /* the default, if it `has_space` */
    bool has_space;
    bool diagnostic; /* its values may change between releases */

    /* For the viewer */
    bool inspected; /* it is among a picked pixel's decoded values */
    bool from_zero; /* fitted levels start at 0 */
    int rank;       /* its place in the list, from 1; those without one follow */
};

#define OF_LOBE(lobe, rounding)                                               \
    .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS, .lobes = LOBE_##lobe, \
    .compared = {rounding, .seams = true}

#define CHANNELS(X)                                                                                \
    X(COLOR, "color", "The sRGB picture, with straight alpha if the background is transparent",    \
      VALUES_BYTES, LOOK_BYTES, "RGBA", .look_doc = "RGB or RGBA", .source = SOURCE_PICTURE,       \
      .rank = 1)                                                                                   \
    X(RADIANCE, "radiance",                                                                        \
      "Linear light before exposure, tone map and post effects, with the background", VALUES_REAL, \
      LOOK_LIGHT, "RGB", .source = SOURCE_RADIANCE)                                                \
    X(ALBEDO, "albedo", "Base colour, linear", VALUES_REAL, LOOK_LIGHT, "RGB",                     \
      .look_doc = "sRGB: the bytes of the texture or colour", .source = SOURCE_DECODED,            \
      .needs = NEEDS_MATERIALS, .compared.rounding = 2.5F / 255, .rank = 2, .inspected = true)     \
    X(EMISSION, "emission", "Emitted light, linear", VALUES_REAL, LOOK_LIGHT, "RGB",               \
      .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_EMISSION,                         \
      .compared.rounding = 2.5F / 255, .rank = 11, .inspected = true)                              \
    X(METALLIC, "metallic", "0 is a dielectric and 1 a metal", VALUES_REAL, LOOK_FRACTION,         \
      .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS, .compared = {5.5F / 255, .seams = true}, \
      .rank = 5, .inspected = true)                                                                \
    X(ROUGHNESS, "roughness", "0 is a mirror and 1 is matt", VALUES_REAL, LOOK_FRACTION,           \
      .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS, .compared = {2.5F / 255, .seams = true}, \
      .rank = 4, .inspected = true)                                                                \
    X(OCCLUSION, "occlusion", "The material's occlusion; 1 is unoccluded", VALUES_REAL,            \
      LOOK_FRACTION, .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS,                           \
      .compared = {2.5F / 255, .seams = true}, .rank = 10, .inspected = true)                      \
    X(SSAO, "ssao",                                                                                \
      "Screen-space occlusion; 1 is unoccluded. Without `settings.ssao` it is 1, with a warning",  \
      VALUES_REAL, LOOK_FRACTION, .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_SSAO, \
      .rank = 9, .inspected = true)                                                                \
    X(NORMAL, "normal", "The shading normal, as precise as the layout", VALUES_REAL,               \
      LOOK_DIRECTION, "XYZ", .has_space = true, .space = SPACE_VIEW, .source = SOURCE_DECODED,     \
      .needs = NEEDS_MATERIALS, .compared = {0.035F, .seams = true, .noun = "normals"}, .rank = 3, \
      .inspected = true)                                                                           \
    X(DEPTH, "depth", "Metres along the view axis", VALUES_METRES, LOOK_LOW_BRIGHT,                \
      .source = SOURCE_DEPTH, .compared.rounding = 0.001F, .rank = 6, .inspected = true)           \
    X(DISTANCE, "distance", "Metres from the eye", VALUES_METRES, LOOK_LOW_BRIGHT,                 \
      .source = SOURCE_DECODED)                                                                    \
    X(POSITION, "position", "Rebuilt from depth", VALUES_REAL, LOOK_HIGH_BRIGHT, "XYZ",            \
      .look_doc = "Ranged; X, Y, Z as red, green, blue", .has_space = true, .space = SPACE_WORLD,  \
      .source = SOURCE_DECODED, .inspected = true)                                                 \
    X(ID, "id", "The object's id, or its part's", VALUES_NAMES, LOOK_FALSE_COLOR,                  \
      .source = SOURCE_IDS, .rank = 7, .inspected = true)                                          \
    X(LABEL, "label", "The object's label, or its part's", VALUES_NAMES, LOOK_FALSE_COLOR,         \
      .source = SOURCE_IDS, .word = 1, .inspected = true)                                          \
    X(UV, "uv", "Texture coordinates, after `uv_scale` and parallax", VALUES_REAL, LOOK_REPEATING, \
      "UV", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_UVS, .inspected = true)     \
    X(IOR, "ior", "Index of refraction; 1.5 by default", VALUES_REAL, LOOK_HIGH_BRIGHT,            \
      .from_zero = true, OF_LOBE(SPECULAR, 2.5F / 255))                                            \
    X(SPECULAR, "specular", "Strength of a dielectric's reflection", VALUES_REAL, LOOK_FRACTION,   \
      OF_LOBE(SPECULAR, 2.5F / 255))                                                               \
    X(SPECULAR_COLOR, "specular_color", "Tint of that reflection, linear", VALUES_REAL,            \
      LOOK_LIGHT, "RGB", OF_LOBE(SPECULAR, 2.5F / 255))                                            \
    X(TRANSMISSION, "transmission", "The share of light that passes, as through glass",            \
      VALUES_REAL, LOOK_FRACTION, OF_LOBE(TRANSMISSION, 2.5F / 255))                               \
    X(THICKNESS, "thickness", "Metres through a body that transmits", VALUES_REAL,                 \
      LOOK_HIGH_BRIGHT, .from_zero = true, OF_LOBE(VOLUME, 2.5F / 255))                            \
    X(ATTENUATION_COLOR, "attenuation_color", "What white becomes within that body, linear",       \
      VALUES_REAL, LOOK_LIGHT, "RGB", OF_LOBE(VOLUME, 2.5F / 255))                                 \
    X(ATTENUATION_DISTANCE, "attenuation_distance", "Metres over which it does; 0 is never",       \
      VALUES_REAL, LOOK_HIGH_BRIGHT, .from_zero = true, OF_LOBE(VOLUME, 2.5F / 255))               \
    X(DISPERSION, "dispersion", "How far that body parts the colours", VALUES_REAL,                \
      LOOK_HIGH_BRIGHT, .from_zero = true, OF_LOBE(VOLUME, 2.5F / 255))                            \
    X(DIFFUSE_TRANSMISSION, "diffuse_transmission",                                                \
      "The share of light that is scattered out of the far side", VALUES_REAL, LOOK_FRACTION,      \
      OF_LOBE(DIFFUSE_TRANSMISSION, 2.5F / 255))                                                   \
    X(DIFFUSE_TRANSMISSION_COLOR, "diffuse_transmission_color",                                    \
      "Tint of that light with the attenuation, linear", VALUES_REAL, LOOK_LIGHT, "RGB",           \
      OF_LOBE(DIFFUSE_TRANSMISSION, 2.5F / 255))                                                   \
    X(CLEARCOAT, "clearcoat", "Strength of the varnish", VALUES_REAL, LOOK_FRACTION,               \
      OF_LOBE(CLEARCOAT, 2.5F / 255))                                                              \
    X(CLEARCOAT_ROUGHNESS, "clearcoat_roughness", "Roughness of the varnish", VALUES_REAL,         \
      LOOK_FRACTION, OF_LOBE(CLEARCOAT, 2.5F / 255))                                               \
    X(CLEARCOAT_NORMAL, "clearcoat_normal", "Normal of the varnish, or 0 without any",             \
      VALUES_REAL, LOOK_DIRECTION, "XYZ", .has_space = true, .space = SPACE_VIEW,                  \
      OF_LOBE(CLEARCOAT, 0.035F))                                                                  \
    X(SHEEN_COLOR, "sheen_color", "Colour of a cloth's fibres, linear", VALUES_REAL, LOOK_LIGHT,   \
      "RGB", OF_LOBE(SHEEN, 2.5F / 255))                                                           \
    X(SHEEN_ROUGHNESS, "sheen_roughness", "Roughness of the sheen", VALUES_REAL, LOOK_FRACTION,    \
      OF_LOBE(SHEEN, 2.5F / 255))                                                                  \
    X(IRIDESCENCE, "iridescence", "Strength of the thin film", VALUES_REAL, LOOK_FRACTION,         \
      OF_LOBE(IRIDESCENCE, 2.5F / 255))                                                            \
    X(IRIDESCENCE_IOR, "iridescence_ior", "The film's index of refraction", VALUES_REAL,           \
      LOOK_HIGH_BRIGHT, .from_zero = true, OF_LOBE(IRIDESCENCE, 2.5F / 255))                       \
    X(IRIDESCENCE_THICKNESS, "iridescence_thickness", "The film's nanometres", VALUES_REAL,        \
      LOOK_HIGH_BRIGHT, .from_zero = true, OF_LOBE(IRIDESCENCE, 2.5F / 255))                       \
    X(ANISOTROPY, "anisotropy", "How far highlights stretch", VALUES_REAL, LOOK_FRACTION,          \
      OF_LOBE(ANISOTROPY, 2.5F / 255))                                                             \
    X(ANISOTROPY_DIRECTION, "anisotropy_direction", "Along which they stretch, or 0", VALUES_REAL, \
      LOOK_DIRECTION, "XYZ", .has_space = true, .space = SPACE_VIEW, OF_LOBE(ANISOTROPY, 0.035F))  \
    X(OBJECT_POSITION, "object_position",                                                          \
      "The point in its model's own coordinates, before `normalize`, `up_axis` and placement",     \
      VALUES_REAL, LOOK_HIGH_BRIGHT, "XYZ", .look_doc = "As `position`", .source = SOURCE_TRACED)  \
    X(FLOW, "flow",                                                                                \
      "Pixels right and down to where the point is in the next frame, seen or not. It is 0 in "    \
      "the last frame, and for a point that goes behind the camera",                               \
      VALUES_REAL, LOOK_MOTION, "XY", .source = SOURCE_TRACED)                                     \
    X(ANNOTATIONS, "annotations",                                                                  \
      "For each id, its [boxes, masks and pose](datasets.md#annotations)", VALUES_TEXT,            \
      .source = SOURCE_ANNOTATIONS)                                                                \
    X(LIGHT_COUNT, "light_count", "Lights evaluated for the pixel", VALUES_COUNTS, LOOK_RAMP,      \
      .diagnostic = true, .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_LIGHT_LISTS,  \
      .rank = 8, .inspected = true, .from_zero = true)                                             \
    X(TARGET0, "target0",                                                                          \
      "Packed bytes: base colour and occlusion. `status` describes each layout's bits",            \
      VALUES_BYTES, LOOK_BYTES, "RGBA", .diagnostic = true, .source = SOURCE_TARGET0,              \
      .needs = NEEDS_MATERIALS)                                                                    \
    X(TARGET1, "target1", "Packed bytes: normal, material and roughness", VALUES_BYTES,            \
      LOOK_BYTES, "RGBA", .diagnostic = true, .source = SOURCE_TARGET1, .needs = NEEDS_MATERIALS)  \
    X(TARGET2, "target2",                                                                          \
      "Packed bytes: the rest of the normal. In a 64-bit layout it is zeros, with a warning",      \
      VALUES_BYTES, LOOK_BYTES, "RGBA", .diagnostic = true, .source = SOURCE_TARGET2,              \
      .needs = NEEDS_MATERIALS)                                                                    \
    X(RAW_DEPTH, "raw_depth", "The depth buffer as stored: reversed, so near is large",            \
      VALUES_REAL, LOOK_HIGH_BRIGHT, .look_doc = "Ranged; near is bright", .diagnostic = true,     \
      .source = SOURCE_DECODED)                                                                    \
    X(NORMAL_ERROR, "normal_error", "Degrees lost by packing the normal", VALUES_REAL,             \
      LOOK_HIGH_BRIGHT, .diagnostic = true, .source = SOURCE_DECODED,                              \
      .needs = NEEDS_MATERIALS | NEEDS_TRUTH, .from_zero = true)                                   \
    X(POSITION_ERROR, "position_error",                                                            \
      "Metres between the rebuilt position and the rasterised one", VALUES_REAL, LOOK_HIGH_BRIGHT, \
      .diagnostic = true, .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_TRUTH,        \
      .from_zero = true)

enum channel {
#define X(id, ...) CHANNEL_##id,
    CHANNELS(X)
#undef X
        CHANNEL_COUNT
};

extern const struct channel_row channel_rows[CHANNEL_COUNT];

/* Each list ends with NULL. */
extern const char *const channel_names[], *const space_names[];

/* How the renderer hands over a channel. Row 0 is the top, and rows have no padding. One of
 * VALUES_TEXT comes as a string instead. */
enum raster_type {
    RASTER_BYTES,  /* 4 bytes; a picture's alpha is straight */
    RASTER_WHOLE,  /* 2 uint16, of which a channel uses one */
    RASTER_SCALAR, /* 1 float: 0 where there is no surface */
    RASTER_VECTOR, /* 4 floats: the value, and last 1 on a surface or 0 elsewhere */
};

enum raster_type channel_raster_type(enum channel channel);
size_t raster_pixel_bytes(enum raster_type type);

int channel_components(enum channel channel);
int channel_component_bytes(enum channel channel);

/* Whether it is lit, and so has values where there is no surface. */
bool channel_is_lit(enum channel channel);

/* Whether an output's `range` changes its picture. */
bool channel_takes_range(enum channel channel);

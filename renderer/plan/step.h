/* A plan's targets, and its steps: a pass each, with what it reads and writes. */
#pragma once

#include "renderer/plan/lights.h"
#include "renderer/plan/meshes.h"

/* A camera's whole image, or a band of its rows. */
struct plan_view {
    struct view view;
    struct view previous; /* the same rows in the frame before, if the request has that */
    int top;              /* its first row in the outputs */
    struct view_draws draws;
    const struct sheet *sheets; /* for annotations: see silhouettes.h */
    struct lights lights;
    bool plain;    /* one pass of lighting makes the picture, with no float target */
    bool computed; /* and a compute shader does that */
};

enum target_format {
    TARGET_RGBA8,
    TARGET_RGBA16F,
    TARGET_RGBA32F,
    TARGET_R32UI,
    TARGET_RG32UI,
    TARGET_RGBA32UI,
    TARGET_DEPTH,
    TARGET_DEPTH_STENCIL,
    TARGET_TABLE,       /* its pass makes it, as large as its data */
    TARGET_SHADOW_MAPS, /* the device keeps it */
    TARGET_FORMAT_COUNT
};

/* The targets that the device keeps for later frames. */
enum kept_target { KEPT_NOT, KEPT_SILHOUETTES, KEPT_GROUND_SHADE, KEPT_SKY_MAPS, KEPT_COUNT };

/* It exists from the first step that writes it to `last_step`. */
struct plan_target {
    const char *name;
    enum target_format format;
    int width, height, samples;
    bool zeroed; /* else its content starts undefined */
    bool mipmapped;
    enum kept_target kept;
    struct content_key content; /* if it is kept: what it holds once the plan is carried out */
    int number;
    size_t last_step;
    struct plan_target *next;
};

/* What a target is to a pass: its name in a plan; the sampler that reads it; and the define that
 * tells a shader that it is there, or at which location to write it. */
#define ROLES(X)                                                                     \
    X(PACKED, "packed", "u_packed_target", "PACKED_TARGET")                          \
    X(PAINT, "paint", "u_target0", "PAINT_TARGET")                                   \
    X(SURFACE, "surface", "u_target1", "SURFACE_TARGET")                             \
    X(NORMAL, "normal", "u_target2", "NORMAL_TARGET")                                \
    X(EMISSION, "emission", "u_emission_target", "EMISSION_TARGET")                  \
    X(RELIEF, "relief shadows", "u_relief_target", "RELIEF_TARGET")                  \
    X(SPECULAR, "specular", "u_specular_target", "SPECULAR_TARGET")                  \
    X(CLEARCOAT, "clearcoat", "u_clearcoat_target", "CLEARCOAT_TARGET")              \
    X(CLEARCOAT_NORMAL, "clearcoat normal", "u_clearcoat_normal_target",             \
      "CLEARCOAT_NORMAL_TARGET")                                                     \
    X(SHEEN, "sheen", "u_sheen_target", "SHEEN_TARGET")                              \
    X(IRIDESCENCE, "iridescence", "u_iridescence_target", "IRIDESCENCE_TARGET")      \
    X(ANISOTROPY, "anisotropy", "u_anisotropy_target", "ANISOTROPY_TARGET")          \
    X(DIFFUSE_TRANSMISSION, "diffuse transmission", "u_diffuse_transmission_target", \
      "DIFFUSE_TRANSMISSION_TARGET")                                                 \
    X(OPTICS, "optics", "u_optics_target", "OPTICS_TARGET")                          \
    X(TRANSMISSION, "transmission", "u_transmission_target", "TRANSMISSION_TARGET")  \
    X(VOLUME, "volume", "u_volume_target", "VOLUME_TARGET")                          \
    X(IDS, "ids", NULL, "IDS_TARGET")                                                \
    X(PROBE, "uv and motion", "u_probe_target", "PROBE_TARGET")                      \
    X(TRUTH, "truth", "u_truth_target", "TRUTH_TARGET")                              \
    X(COLOR, "color", NULL, NULL)                                                    \
    X(RADIANCE, "radiance", NULL, "RADIANCE_LAYER")                                  \
    X(GLOW, "glow", NULL, "GLOW_LAYER")                                              \
    X(HIDING, "hiding", "u_hiding", "HIDING_TARGET")                                 \
    X(BEHIND_LIT, "lit backdrop", NULL, NULL)                                        \
    X(BEHIND_UNLIT, "unlit backdrop", NULL, NULL)                                    \
    X(BEHIND_DEPTH, "backdrop depth", "u_behind_depth", NULL)                        \
    X(RESULT, "result", NULL, NULL)                                                  \
    X(DEPTH, "depth", "u_depth", NULL)                                               \
    X(MASK, "mask", NULL, NULL)                                                      \
    X(SOURCE, "source", "u_source", NULL)                                            \
    X(ADDEND, "addend", "u_addend", "ADDEND")                                        \
    X(SSAO, "ssao", "u_ssao", "SSAO")                                                \
    X(GROUND, "ground", "u_ground", "GROUND")                                        \
    X(SKY_MAPS, "sky maps", "u_sky_maps", NULL)                                      \
    X(OPENNESS, "openness", "u_openness", "OPENNESS")                                \
    X(GUIDE, "guide", "u_guide", NULL)                                               \
    X(LIGHT_TABLE, "light table", "u_light_table", NULL)                             \
    X(TILE_LISTS, "tile lists", "u_tile_lists", NULL)                                \
    X(VOLUME_LIGHT, "volume light", "u_volume_light", "VOLUME_LIGHTS")               \
    X(SHADOW_MAPS, "shadow maps", "u_shadow_maps", NULL)

/* Those up to TRUTH are the G-buffer, and those up to RESULT can be drawn to, in this order. PACKED
 * stands for the four after it, a word each. COLOR to GLOW are the layers of
 * shaders/lighting/layers.glsl. MASK is a depth to test against, since GLES forbids sampling what
 * is attached. */
enum role {
#define X(id, ...) ROLE_##id,
    ROLES(X)
#undef X
        ROLE_COUNT
};

#define PASSES(X)                           \
    X(SHADOW_MAP, shadow_map)               \
    X(SKY_MAPS, sky_maps)                   \
    X(OPENNESS, openness)                   \
    X(OPENNESS_BLUR, openness_blur)         \
    X(SILHOUETTES, silhouettes)             \
    X(GROUND_SUM, ground_sum)               \
    X(GROUND_BLUR, ground_blur)             \
    X(GROUND, ground)                       \
    X(LIGHT_TABLE, light_table)             \
    X(DEPTH, depth)                         \
    X(GEOMETRY, geometry)                   \
    X(MASK, mask)                           \
    X(SSAO, ssao)                           \
    X(SSAO_BLUR, ssao_blur)                 \
    X(TILES, tiles)                         \
    X(VOLUMES, volumes)                     \
    X(BACKDROP, backdrop)                   \
    X(BLENDED, blended)                     \
    X(LIGHTING, lighting)                   \
    X(COMPUTED_LIGHTING, computed_lighting) \
    X(RESOLVE, resolve)                     \
    X(GUIDE, guide)                         \
    X(WIDEN_GUIDE, widen_guide)             \
    X(COPY_ROWS, copy_rows)                 \
    X(EFFECT, effect)                       \
    X(CHANNEL, channel)                     \
    X(TRACE, trace)                         \
    X(INSPECT, inspect)                     \
    X(ANNOTATIONS, annotations)             \
    X(READ, read)                           \
    X(READ_DEPTH, read_depth)

enum pass {
#define X(id, name) PASS_##id,
    PASSES(X)
#undef X
        PASS_COUNT
};

/* What the mask of a multisampled G-buffer holds: see shaders/lighting/mask.frag.glsl. */
enum mask_content { MASK_COVERAGE, MASK_EDGES, MASK_CENTRES };

/* One of so many samples. A single one is at the pixel's centre. */
struct aim {
    int sample, samples;
};

/* From the pixel's corner, on a turned grid: no two samples share a row or a column. Four
 * lie where a multisampled target has them. */
static inline struct vec3 aim_point(struct aim aim)
{
    int side = (int)lround(sqrt(aim.samples)), row = aim.sample / side, column = aim.sample % side;
    return vec3((row * side + side - column - 0.5) / aim.samples,
                (column * side + row + 0.5) / aim.samples, 0);
}

struct step {
    enum pass pass;
    const char *stage; /* in stats.stage_ms */
    const char *why;
    const struct plan_view *view;
    struct aim aim;
    struct plan_target *reads[ROLE_COUNT], *writes[ROLE_COUNT];

    /* Each pass says which of these it looks at. */
    const struct mesh_list *meshes;
    enum tone_map tone_map; /* for the picture */
    bool adds;              /* to what its targets hold */
    bool encodes;           /* its result is the picture's bytes */
    bool splits;            /* its layers are unlit colour and light, for a backdrop */
    bool has_flags;         /* the G-buffer may hold unlit surfaces or catchers */
    int sum_of;             /* so many samples */
    enum role layer;
    size_t index; /* of a shadow map, an axis, an effect or an output; or a mask_content */
    struct step *next;
};

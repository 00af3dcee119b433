/* The table of channels. */
#pragma once

/* Where a channel's pixels come from. */
enum channel_source {
    SOURCE_PICTURE,
    SOURCE_RADIANCE,
    SOURCE_DECODED, /* by its function in shaders/channel.frag.glsl */
    SOURCE_DEPTH,   /* the same, unless the depth buffer can be read as it is */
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

#define CHANNELS(X)                                                                              \
    X(COLOR, "color", .source = SOURCE_PICTURE)                                                  \
    X(RADIANCE, "radiance", .source = SOURCE_RADIANCE)                                           \
    X(ALBEDO, "albedo", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS)                      \
    X(EMISSION, "emission", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_EMISSION) \
    X(METALLIC, "metallic", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS)                  \
    X(ROUGHNESS, "roughness", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS)                \
    X(OCCLUSION, "occlusion", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS)                \
    X(SSAO, "ssao", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_SSAO)             \
    X(NORMAL, "normal", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS)                      \
    X(DEPTH, "depth", .source = SOURCE_DEPTH)                                                    \
    X(DISTANCE, "distance", .source = SOURCE_DECODED)                                            \
    X(POSITION, "position", .source = SOURCE_DECODED)                                            \
    X(ID, "id", .source = SOURCE_IDS)                                                            \
    X(LABEL, "label", .source = SOURCE_IDS)                                                      \
    X(UV, "uv", .source = SOURCE_DECODED, .needs = NEEDS_MATERIALS | NEEDS_UVS)                  \
    X(LIGHT_COUNT, "light_count", .source = SOURCE_DECODED,                                      \
      .needs = NEEDS_MATERIALS | NEEDS_LIGHT_LISTS)                                              \
    X(TARGET0, "target0", .source = SOURCE_TARGET0, .needs = NEEDS_MATERIALS)                    \
    X(TARGET1, "target1", .source = SOURCE_TARGET1, .needs = NEEDS_MATERIALS)                    \
    X(TARGET2, "target2", .source = SOURCE_TARGET2, .needs = NEEDS_MATERIALS)                    \
    X(RAW_DEPTH, "raw_depth", .source = SOURCE_DECODED)                                          \
    X(NORMAL_ERROR, "normal_error", .source = SOURCE_DECODED,                                    \
      .needs = NEEDS_MATERIALS | NEEDS_TRUTH)                                                    \
    X(POSITION_ERROR, "position_error", .source = SOURCE_DECODED,                                \
      .needs = NEEDS_MATERIALS | NEEDS_TRUTH)

enum channel {
#define X(id, ...) CHANNEL_##id,
    CHANNELS(X)
#undef X
        CHANNEL_COUNT
};

struct channel_row {
    const char *name;
    enum channel_source source;
    unsigned needs; /* enum channel_need */
};

extern const struct channel_row channel_rows[CHANNEL_COUNT];

/* A plan that draws one primitive at one pixel, and hands back all that its material has there. */
#pragma once

#include "renderer/plan/plan.h"
#include "renderer/scene/trace.h"

/* X(name, components, the lobe that it describes or 0), in the order in which
 * shaders/material/inspect.frag.glsl writes them. */
#define INSPECTED_VALUES(X)                                     \
    X(color, 3, 0)                                              \
    X(alpha, 1, 0)                                              \
    X(metallic, 1, 0)                                           \
    X(roughness, 1, 0)                                          \
    X(occlusion, 1, 0)                                          \
    X(emission, 3, 0)                                           \
    X(ior, 1, LOBE_SPECULAR)                                    \
    X(specular, 1, LOBE_SPECULAR)                               \
    X(specular_color, 3, LOBE_SPECULAR)                         \
    X(transmission, 1, LOBE_TRANSMISSION)                       \
    X(thickness, 1, LOBE_VOLUME)                                \
    X(diffuse_transmission, 1, LOBE_DIFFUSE_TRANSMISSION)       \
    X(diffuse_transmission_color, 3, LOBE_DIFFUSE_TRANSMISSION) \
    X(clearcoat, 1, LOBE_CLEARCOAT)                             \
    X(clearcoat_roughness, 1, LOBE_CLEARCOAT)                   \
    X(sheen_color, 3, LOBE_SHEEN)                               \
    X(sheen_roughness, 1, LOBE_SHEEN)                           \
    X(iridescence, 1, LOBE_IRIDESCENCE)                         \
    X(iridescence_thickness, 1, LOBE_IRIDESCENCE)               \
    X(anisotropy, 1, LOBE_ANISOTROPY)

/* The pixels of the plan's one output. */
struct inspection {
    /* As in a depth buffer: 0 if it misses the pixel, faces away or has a hole there. */
    float depth;
    float position[3], normal[3]; /* in view space */
    float uv[2];
#define X(name, components, lobe) float name[components];
    INSPECTED_VALUES(X)
#undef X
    struct {
        float uv[2], texel[4];
    } maps[MAP_COUNT];
};

/* The pixel is one of the request's view, which has no distortion. Release it like any plan. */
void plan_inspection(struct plan *plan, const struct plan_request *request, const struct hit *hit,
                     int x, int y, struct string_set *warnings);

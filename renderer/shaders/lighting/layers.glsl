// What shading gives for a point: three premultiplied colours, which add and scale as one. They
// are those of the roles COLOR to GLOW in plan/step.h: the picture, the radiance, and what bloom spreads.
#include "color.glsl"
#include "view.glsl"

#define Layers mat3x4

#ifdef SPLIT_LAYERS
// For backdrop.frag: unlit colour with the alpha of every surface, and light with its own.
Layers lit_layers(vec3 light, float opacity)
{
    return Layers(vec3(0.0), opacity, min(light, 1e30), opacity, vec4(0.0));
}

Layers unlit_layers(vec3 color, float opacity)
{
    return Layers(color, 1.0, vec4(0.0), vec4(0.0)) * opacity;
}
#else
Layers lit_layers(vec3 light, float opacity)
{
    vec3 exposed = min(light * sky_and_exposure().w, 1e30);
    return Layers(tone_map(exposed), opacity, min(light, 1e30), opacity, exposed, opacity);
}

// Neither exposure nor the tone map touches it.
Layers unlit_layers(vec3 color, float opacity)
{
    return Layers(saturate(color), 1.0, color, 1.0, color, 1.0) * opacity;
}
#endif

// Each optional layer's define is its location.
#include "lighting/layers.glsl"

layout(location = 0) out vec4 o_color;
#ifdef RADIANCE_LAYER
layout(location = RADIANCE_LAYER) out vec4 o_radiance;
#endif
#ifdef GLOW_LAYER
layout(location = GLOW_LAYER) out vec4 o_glow;
#endif

void write_layers(Layers layers)
{
    o_color = layers[0];
#ifdef RADIANCE_LAYER
    o_radiance = layers[1];
#endif
#ifdef GLOW_LAYER
    o_glow = layers[2];
#endif
}

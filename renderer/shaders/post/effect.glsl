// What every post effect gets. Colours are premultiplied and display-linear.
#include "post/guide_texel.glsl"

uniform sampler2D u_source; // filtered
uniform vec4 u_parameters;
layout(location = 0) out vec4 o_color;

// `at` is in pixels of the texture itself.
vec4 smooth_at(sampler2D image, vec2 at)
{
    return textureLod(image, at / vec2(textureSize(image, 0)), 0.0);
}

vec4 texel_at(sampler2D image, vec2 at)
{
    return texelFetch(image, clamp(ivec2(at), ivec2(0), textureSize(image, 0) - 1), 0);
}

// A glow around exposed light above a threshold, blurred through a pyramid of half sizes.
// u_parameters: threshold, strength divided by the number of levels.
// lint: STEP=0 | STEP=1 | STEP=2
#include "post/effect.glsl"

#ifndef STEP
#define STEP 3
#endif

uniform sampler2D u_coarse;
uniform vec2 u_size; // of what is being drawn

vec3 bright_part(vec2 at)
{
    // Capped, so that one pixel of a sun does not wash out the picture.
    vec3 light = texel_at(u_source, at).rgb;
    float peak = max(largest(light), 1e-6);
    return light / peak * clamp(peak - u_parameters.x, 0.0, 64.0);
}

// Four bilinear taps, `apart` texels from the middle on each axis.
vec3 tent(sampler2D image, float apart)
{
    vec2 at = gl_FragCoord.xy / u_size * vec2(textureSize(image, 0)), step = vec2(apart, -apart);
    return 0.25 * (smooth_at(image, at + step.xx) + smooth_at(image, at + step.xy) +
                   smooth_at(image, at + step.yx) + smooth_at(image, at + step.yy)).rgb;
}

void main()
{
#if STEP == 0 // the bright pass, at half size
    vec2 at = gl_FragCoord.xy / u_size * vec2(textureSize(u_source, 0)), step = vec2(0.5, -0.5);
    o_color = vec4(bright_part(at + step.xx) + bright_part(at + step.xy) +
                   bright_part(at + step.yx) + bright_part(at + step.yy), 0.0) * 0.25;
#elif STEP == 1 // down
    o_color = vec4(tent(u_source, 1.0), 0.0);
#elif STEP == 2 // up
    o_color = vec4(texel_at(u_source, gl_FragCoord.xy).rgb + tent(u_coarse, 0.7), 0.0);
#else // screened over the picture; the glow brings its own alpha
    vec3 glow = 1.0 - exp(-u_parameters.y * tent(u_coarse, 0.5));
    vec4 color = texel_at(u_source, gl_FragCoord.xy);
    o_color = color + vec4(glow, largest(glow)) * (1.0 - color);
#endif
}

// The shadow on the ground, which darkens what is behind the scene.
#include "color.glsl"
#include "view.glsl"

uniform sampler2D u_ground;

// `backdrop` is premultiplied.
vec4 under_ground(vec4 backdrop, vec2 pixel)
{
#ifdef GROUND
    backdrop = mix(backdrop, vec4(0.0, 0.0, 0.0, 1.0), FETCH(u_ground, pixel).r);
#endif
    return backdrop;
}

// The same for a linear colour that a picture shows, which is darkened in sRGB all the same.
vec4 shown_under_ground(vec4 backdrop, vec2 pixel)
{
#ifdef GROUND
    backdrop = under_ground(vec4(picture_encode(backdrop).rgb, 1.0) * backdrop.a, pixel);
    backdrop.rgb = srgb_decode(backdrop.rgb / max(backdrop.a, 1e-6)) * backdrop.a;
#endif
    return backdrop;
}

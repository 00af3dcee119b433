// Copies an image, plus a second one with ADDEND. With BACKGROUND these are the sums of that many
// samples of the opaque and the blended surfaces, and their mean is laid over the background.
// FINISH_PICTURE encodes the result.
// lint: BACKGROUND=4 PANORAMA EXPOSED TONE_MAPPED FINISH_PICTURE ADDEND | BACKGROUND=1 TONE_MAPPED
// lint: BACKGROUND=1 HALF_FLOAT | BACKGROUND=1 TONE_MAPPED BACKGROUND_IMAGE ADDEND GROUND
// lint: BACKGROUND=1 BACKGROUND_IMAGE LENS
#include "background_image.glsl"
#include "color.glsl"
#include "ground.glsl"
#include "view.glsl"

uniform sampler2D u_source, u_addend, u_panorama;
layout(location = 0) out vec4 o_color;

vec4 backdrop()
{
#ifdef PANORAMA
    vec3 ray = -direction_to_eye(gl_FragCoord.xy);
    vec3 d = to_environment() * ray;
    vec2 uv = vec2(0.5 + atan(d.z, d.x) / (2.0 * PI), atan(length(d.xz), d.y) / PI);
    vec3 light = textureLod(u_panorama, uv, 0.0).rgb * environment_scale().z;
#ifdef EXPOSED
    light *= sky_and_exposure().w;
#endif
#ifdef TONE_MAPPED
    light = tone_map(light);
#endif
    return vec4(light, 1.0);
#elif defined(BACKGROUND_IMAGE)
    return vec4(srgb_decode(background_image(gl_FragCoord.xy)), 1.0);
#else
    return background();
#endif
}

// Coverage is composed as image viewers do it, but light passes blended surfaces linearly.
vec4 picture_on_backdrop(vec4 color, float blended_alpha)
{
#ifdef PANORAMA
    vec4 picture = picture_over(color, under_ground(picture_encode(backdrop()), gl_FragCoord.xy));
#elif defined(BACKGROUND_IMAGE)
    vec4 picture = picture_over(color, under_ground(vec4(background_image(gl_FragCoord.xy), 1.0), gl_FragCoord.xy));
#else
    vec4 picture = picture_over(color, under_ground(encoded_background(), gl_FragCoord.xy));
#endif
#ifdef ADDEND
    vec4 by_light = picture_encode(color + (1.0 - color.a) * shown_under_ground(backdrop(), gl_FragCoord.xy));
    picture = mix(picture, by_light, saturate(blended_alpha / max(color.a, 1e-6)));
#endif
    return picture;
}

void main()
{
    vec4 addend = vec4(0.0);
#ifdef ADDEND
    addend = FETCH(u_addend, gl_FragCoord.xy);
#endif
    vec4 color = FETCH(u_source, gl_FragCoord.xy) + addend;
#ifdef BACKGROUND
    color = max(color * (1.0 / float(BACKGROUND)), 0.0);
    color.a = min(color.a, 1.0);
#endif

#if defined(BACKGROUND) && defined(TONE_MAPPED)
    color = picture_on_backdrop(color, addend.a / float(BACKGROUND));
#ifndef FINISH_PICTURE
    color = vec4(srgb_decode(color.rgb), 1.0) * color.a;
#endif
#elif defined(BACKGROUND)
    color += (1.0 - color.a) * under_ground(backdrop(), gl_FragCoord.xy);
#ifdef HALF_FLOAT // what is too bright for it keeps its hue
    color.rgb *= min(1.0, 65000.0 / max(largest(color.rgb), 1.0));
#endif
#elif defined(FINISH_PICTURE)
    color = picture_encode(color);
#endif
    o_color = color;
}

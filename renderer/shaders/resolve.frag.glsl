// Scales a sum of samples, and may put the background behind it and encode it as a picture.
// lint: BACKGROUND PANORAMA TONE_MAPPED FINISH_PICTURE
#include "color.glsl"
#include "light.glsl"
#include "view.glsl"

uniform sampler2D u_source, u_panorama;
uniform float u_scale;
uniform vec4 u_background;
layout(location = 0) out vec4 o_color;

vec4 background()
{
#ifdef PANORAMA
    vec3 ray = -direction_to_eye(position_from_depth(gl_FragCoord.xy, 0.5));
    vec3 d = mat3(lights.to_environment) * ray;
    vec2 uv = vec2(0.5 + atan(d.z, d.x) / (2.0 * PI), atan(length(d.xz), d.y) / PI);
    vec3 light = textureLod(u_panorama, uv, 0.0).rgb * lights.environment_intensity;
#ifdef TONE_MAPPED
    light = tone_map(light * lights.exposure);
#endif
    return vec4(light, 1.0);
#else
    return u_background;
#endif
}

void main()
{
    vec4 color = texelFetch(u_source, ivec2(gl_FragCoord.xy), 0) * u_scale;
#ifdef BACKGROUND
    color += saturate(1.0 - color.a) * background();
#endif
#ifdef FINISH_PICTURE
    color = picture_encode(color);
#endif
    o_color = color;
}

// Copies an image. With BACKGROUND it is a sum of that many samples, whose mean is laid over the
// background. FINISH_PICTURE encodes it.
// lint: BACKGROUND=4 PANORAMA TONE_MAPPED FINISH_PICTURE
#include "color.glsl"
#include "view.glsl"

uniform sampler2D u_source, u_panorama;
layout(location = 0) out vec4 o_color;

vec4 backdrop()
{
#ifdef PANORAMA
    vec3 ray = -direction_to_eye(gl_FragCoord.xy);
    vec3 d = to_environment() * ray;
    vec2 uv = vec2(0.5 + atan(d.z, d.x) / (2.0 * PI), atan(length(d.xz), d.y) / PI);
    vec3 light = textureLod(u_panorama, uv, 0.0).rgb * environment_scale().z;
#ifdef TONE_MAPPED
    light = tone_map(light * sky_and_exposure().w);
#endif
    return vec4(light, 1.0);
#else
    return background();
#endif
}

void main()
{
    vec4 color = FETCH(u_source, gl_FragCoord.xy);
#ifdef BACKGROUND
    color *= 1.0 / float(BACKGROUND);
    color += saturate(1.0 - color.a) * backdrop();
#endif
#ifdef FINISH_PICTURE
    color = picture_encode(color);
#endif
    o_color = color;
}

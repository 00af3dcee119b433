// The share of its light that the ground loses where a pixel's ray meets it: the soft shade, and
// the shadows of the lights that have maps.
// lint: SHADOWED_LIGHTS=511 SOFT_SHADOWS RELAY_CONSTANTS
#include "color.glsl"
#include "lighting/shadow.glsl"

uniform sampler2D u_source;
uniform mat4 u_pixel_to_grid, u_pixel_to_image, u_grid_to_view;
uniform vec2 u_fade_steepness, u_strength_and_irradiance;
layout(location = 0) out vec4 o_shadow;

#ifdef SHADOWED_LIGHTS
float with_lights(float shade, vec2 on_grid)
{
    Shading s;
    s.position = (u_grid_to_view * vec4(on_grid, 0.0, 1.0)).xyz;
    s.normal = up_and_ortho().xyz;
    vec2 lost_and_all = vec2(shade, 1.0) * u_strength_and_irradiance.y;
    int i = 0;
    do {
        KeyLight key = lights.keys[i];
        vec3 to_light;
        vec3 arriving = light_arriving(key.light, SHADOWED_LIGHTS, s.position, to_light);
        float light = luminance(arriving) * max(dot(s.normal, to_light), 0.0);
        light = key.shadow.y == SHADOW_NONE ? 0.0 : min(light, 1e30);
        lost_and_all += light * vec2(1.0 - shadow_visibility(key, SHADOWED_LIGHTS, s), 1.0);
    } while (++i < lights.key_count);
    return lost_and_all.x / max(lost_and_all.y, 1e-30);
}
#endif

float edge_fade(vec2 pixel)
{
    vec3 place = mat3(u_pixel_to_image) * vec3(pixel, 1.0);
    vec2 fade = smoothstep(0.05, 1.0, (1.0 - abs(place.xy) / max(place.z, 1e-9)) * u_fade_steepness);
    return fade.x * fade.y;
}

void main()
{
    vec3 met = mat3(u_pixel_to_grid) * vec3(gl_FragCoord.xy, 1.0);
    vec2 on_grid = met.xy / max(met.z, 1e-9);
    float lost = textureLod(u_source, saturate(on_grid * 0.5 + 0.5), 0.0).r;
#ifdef SHADOWED_LIGHTS
    lost = with_lights(lost, on_grid);
#endif
    lost *= u_strength_and_irradiance.x * edge_fade(gl_FragCoord.xy);
    o_shadow = vec4(met.z > 1e-9 ? lost : 0.0);
}

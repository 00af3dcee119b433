// One data channel, decoded from the G-buffer as the lighting sees it. A scalar leaves as the four
// bytes of its float, since GLES would read a float target back as four floats.
// Each decoded row of protocol/channels.h has a branch in channel(), which the linter finds itself.
// lint: CHANNEL_emission EMISSION_TARGET | CHANNEL_ssao SSAO | CHANNEL_normal WORLD_SPACE
// lint: CHANNEL_light_count TILED_LIGHTS VOLUME_LIGHTS | CHANNEL_ior OPTICS_TARGET TRANSMISSION_TARGET VOLUME_TARGET
#include "gbuffer_read.glsl"
#include "lighting/light_table.glsl"
#include "lighting/ssao_texel.glsl"
#include "lobes_read.glsl"

uniform sampler2D u_volume_light;
layout(location = 0) out vec4 o_value;

vec4 scalar(float value)
{
    return unpackUnorm4x8(floatBitsToUint(value));
}

vec4 vector(vec3 value)
{
    return vec4(value, 1.0);
}

// The exact curve, since these values are the product here.
vec3 exact_albedo(vec2 pixel)
{
    vec3 c = FETCH(u_target0, pixel).rgb;
    vec3 curve = mix(pow((c + 0.055) / 1.055, vec3(2.4)), c, greaterThanEqual(c, vec3(1.0)));
    return mix(curve, c / 12.92, lessThan(c, vec3(0.04045)));
}

float openness(vec2 pixel, float depth)
{
#ifdef SSAO
    // A blended surface in front of what was measured has none.
    vec2 measured = read_ssao(pixel);
    return abs(measured.x - depth) <= 1e-3 * abs(depth) ? measured.y : 1.0;
#else
    return 1.0;
#endif
}

int light_count(vec2 pixel)
{
    int count = lights.key_count + lights.unbounded_count;
#ifdef TILED_LIGHTS
    ivec2 list = tile_list(pixel);
    count += list.y - list.x;
#endif
#ifdef VOLUME_LIGHTS
    count += int(FETCH(u_volume_light, pixel).a + 0.5);
#endif
    return read_surface(pixel).flag == MATERIAL_UNLIT ? 0 : count;
}

vec4 channel(vec2 pixel, vec3 position)
{
#ifdef WORLD_SPACE
    mat4 space = view.to_world;
#else
    mat4 space = mat4(1.0);
#endif
    Lobes lobes = read_lobes(pixel);
#if defined(CHANNEL_albedo)
    return vector(exact_albedo(pixel));
#elif defined(CHANNEL_emission)
    return vector(read_emission(pixel));
#elif defined(CHANNEL_metallic)
    return scalar(read_surface(pixel).metallic);
#elif defined(CHANNEL_roughness)
    return scalar(read_surface(pixel).roughness);
#elif defined(CHANNEL_occlusion)
    return scalar(read_paint(pixel).occlusion);
#elif defined(CHANNEL_ssao)
    return scalar(openness(pixel, -position.z));
#elif defined(CHANNEL_normal)
    return vector(mat3(space) * read_surface(pixel).normal);
#elif defined(CHANNEL_depth)
    return scalar(-position.z);
#elif defined(CHANNEL_distance)
    return scalar(length(position));
#elif defined(CHANNEL_position)
    return vector((space * vec4(position, 1.0)).xyz);
#elif defined(CHANNEL_uv)
    return vector(vec3(FETCH(u_probe_target, pixel).xy, 0.0));
#elif defined(CHANNEL_ior)
    return scalar(lobes.ior);
#elif defined(CHANNEL_specular)
    return scalar(lobes.specular);
#elif defined(CHANNEL_specular_color)
    return vector(lobes.specular_color);
#elif defined(CHANNEL_transmission)
    return scalar(lobes.transmission);
#elif defined(CHANNEL_thickness)
    return scalar(lobes.thickness);
#elif defined(CHANNEL_attenuation_color)
    return vector(lobes.attenuation_color);
#elif defined(CHANNEL_attenuation_distance)
    return scalar(lobes.attenuation_distance);
#elif defined(CHANNEL_dispersion)
    return scalar(lobes.dispersion);
#elif defined(CHANNEL_diffuse_transmission)
    return scalar(lobes.diffuse_transmission);
#elif defined(CHANNEL_diffuse_transmission_color)
    return vector(lobes.diffuse_transmission_color);
#elif defined(CHANNEL_clearcoat)
    return scalar(lobes.clearcoat);
#elif defined(CHANNEL_clearcoat_roughness)
    return scalar(lobes.clearcoat_roughness);
#elif defined(CHANNEL_clearcoat_normal)
    return vector(mat3(space) * lobes.clearcoat_normal * sign(lobes.clearcoat));
#elif defined(CHANNEL_sheen_color)
    return vector(lobes.sheen_color);
#elif defined(CHANNEL_sheen_roughness)
    return scalar(lobes.sheen_roughness);
#elif defined(CHANNEL_iridescence)
    return scalar(lobes.iridescence);
#elif defined(CHANNEL_iridescence_ior)
    return scalar(lobes.iridescence_ior);
#elif defined(CHANNEL_iridescence_thickness)
    return scalar(lobes.iridescence_thickness);
#elif defined(CHANNEL_anisotropy)
    return scalar(lobes.anisotropy);
#elif defined(CHANNEL_anisotropy_direction)
    return vector(mat3(space) * lobes.anisotropy_direction);
#elif defined(CHANNEL_light_count)
    return unpackUnorm4x8(uint(min(light_count(pixel), 65535)));
#elif defined(CHANNEL_normal_error)
    return scalar(FETCH(u_truth_target, pixel).w);
#elif defined(CHANNEL_position_error)
    return scalar(distance(position, FETCH(u_truth_target, pixel).xyz));
#elif defined(CHANNEL_raw_depth)
    return scalar(read_depth(pixel));
#else
    return vec4(0.0);
#endif
}

void main()
{
    vec2 pixel = gl_FragCoord.xy;
    o_value = read_depth(pixel) > 0.0 ? channel(pixel, read_position(pixel)) : vec4(0.0);
}

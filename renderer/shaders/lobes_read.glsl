// The G-buffer's targets for lobes, as later passes see them. material/lobes_write.glsl fills them.
#include "gbuffer_read.glsl"
#include "lobes.glsl"

uniform GBUFFER_SAMPLER u_specular_target, u_clearcoat_target, u_clearcoat_normal_target;
uniform GBUFFER_SAMPLER u_sheen_target, u_iridescence_target, u_anisotropy_target;
uniform GBUFFER_SAMPLER u_diffuse_transmission_target;
uniform GBUFFER_SAMPLER u_optics_target, u_transmission_target, u_volume_target;

Lobes read_lobes(vec2 pixel)
{
    Lobes lobes = NO_LOBES;
    vec4 texel;
#ifdef SPECULAR_TARGET
    tint_unpack(GBUFFER_FETCH(u_specular_target, pixel), lobes.reflectance, lobes.specular);
#endif
#if defined(CLEARCOAT_TARGET) && defined(CLEARCOAT_NORMAL_TARGET)
    texel = GBUFFER_FETCH(u_clearcoat_target, pixel);
    lobes.clearcoat = texel.r;
    lobes.clearcoat_roughness = texel.g;
    lobes.clearcoat_normal = direction_unpack(GBUFFER_FETCH(u_clearcoat_normal_target, pixel).rgb);
#endif
#ifdef SHEEN_TARGET
    tint_unpack(GBUFFER_FETCH(u_sheen_target, pixel), lobes.sheen_color, lobes.sheen_roughness);
#endif
#ifdef IRIDESCENCE_TARGET
    film_unpack(GBUFFER_FETCH(u_iridescence_target, pixel), lobes);
#endif
#ifdef ANISOTROPY_TARGET
    texel = GBUFFER_FETCH(u_anisotropy_target, pixel);
    lobes.anisotropy = texel.a;
    lobes.anisotropy_direction = texel.a > 0.0 ? direction_unpack(texel.rgb) : vec3(0.0);
#endif
#ifdef DIFFUSE_TRANSMISSION_TARGET
    tint_unpack(GBUFFER_FETCH(u_diffuse_transmission_target, pixel),
                lobes.diffuse_transmission_color, lobes.diffuse_transmission);
#endif
#ifdef OPTICS_TARGET
    texel = GBUFFER_FETCH(u_optics_target, pixel);
    lobes.specular_color = texel.rgb;
    lobes.ior = texel.a;
#endif
#ifdef TRANSMISSION_TARGET
    texel = GBUFFER_FETCH(u_transmission_target, pixel);
    lobes.transmission = texel.r;
    lobes.thickness = texel.g;
    lobes.dispersion = texel.b;
#endif
#ifdef VOLUME_TARGET
    texel = GBUFFER_FETCH(u_volume_target, pixel);
    lobes.attenuation_color = texel.rgb;
    lobes.attenuation_distance = texel.a;
#endif
    return lobes;
}

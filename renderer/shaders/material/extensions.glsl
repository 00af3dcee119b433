// The factors and maps of glTF's material extensions at one fragment. Each lobe of
// protocol/material_table.h that the material has is a define.
#include "lobes.glsl"
#include "material/parameters.glsl"

in float v_scale; // metres for each of the mesh's units

// `frame` is that of the front side, but for its normal, which faces the eye.
vec3 clearcoat_normal(vec2 uv, mat3 frame)
{
#ifdef CLEARCOAT_NORMAL_MAP
    vec3 bump = clearcoat_normal_map_texel(uv).xyz * 2.0 - 1.0;
    bump.xy *= gl_FrontFacing ? v_clearcoat_normal_scale_factor : -v_clearcoat_normal_scale_factor;
    if (HAS_MAP(MAP_CLEARCOAT_NORMAL))
        return unit(frame * bump);
#endif
    return unit(frame[2]);
}

void read_anisotropy(inout Lobes lobes, vec2 uv, mat3 frame, vec3 normal)
{
    vec2 turn = vec2(cos(v_anisotropy_rotation_factor), sin(v_anisotropy_rotation_factor));
    vec3 texel = anisotropy_map_texel(uv).rgb;
    vec2 direction = turn;
#ifdef ANISOTROPY_MAP
    if (HAS_MAP(MAP_ANISOTROPY))
        direction = mat2(turn, -turn.y, turn.x) * (texel.rg * 2.0 - 1.0);
#endif
    vec3 along = frame * vec3(direction, 0.0);
    along = unit(along - normal * dot(normal, along));
    lobes.anisotropy_direction = along;
    lobes.anisotropy = dot(along, along) > 0.5 ? v_anisotropy_factor * texel.b : 0.0;
}

Lobes lobes_at_fragment(vec2 uv, mat3 frame, vec3 normal)
{
    Lobes lobes = NO_LOBES;
#ifdef SPECULAR
    lobes.ior = v_ior_factor > 0.0 ? max(v_ior_factor, 1.0) : 0.0;
    lobes.specular = v_specular_factor * specular_map_texel(uv).a;
    lobes.specular_color = v_specular_color_factor * specular_color_map_texel(uv).rgb;
    float amplitude = (lobes.ior - 1.0) / (lobes.ior + 1.0);
    lobes.reflectance = min(amplitude * amplitude * lobes.specular_color, 1.0);
#endif
#ifdef CLEARCOAT
    lobes.clearcoat = v_clearcoat_factor * clearcoat_map_texel(uv).r;
    lobes.clearcoat_roughness = v_clearcoat_roughness_factor * clearcoat_roughness_map_texel(uv).g;
    lobes.clearcoat_normal = clearcoat_normal(uv, frame);
#endif
#ifdef SHEEN
    lobes.sheen_color = v_sheen_color_factor * sheen_color_map_texel(uv).rgb;
    lobes.sheen_roughness = v_sheen_roughness_factor * sheen_roughness_map_texel(uv).a;
#endif
#ifdef IRIDESCENCE
    lobes.iridescence = v_iridescence_factor * iridescence_map_texel(uv).r;
    lobes.iridescence_ior = v_iridescence_ior_factor;
    lobes.iridescence_thickness =
        mix(v_iridescence_thickness_minimum_factor, v_iridescence_thickness_maximum_factor,
            iridescence_thickness_map_texel(uv).g);
#endif
#ifdef ANISOTROPY
    read_anisotropy(lobes, uv, frame, unit(normal));
#endif
#ifdef TRANSMISSION
    lobes.transmission = v_transmission_factor * transmission_map_texel(uv).r;
#endif
#ifdef VOLUME
    lobes.thickness = min(v_thickness_factor * thickness_map_texel(uv).g * v_scale, 1e18);
    lobes.dispersion = v_dispersion_factor;
    lobes.attenuation_color = v_attenuation_color_factor;
    lobes.attenuation_distance = v_attenuation_distance_factor;
#endif
#ifdef DIFFUSE_TRANSMISSION
    lobes.diffuse_transmission = v_diffuse_transmission_factor * diffuse_transmission_map_texel(uv).a;
    lobes.diffuse_transmission_color = v_diffuse_transmission_color_factor * attenuation(lobes) *
                                       diffuse_transmission_color_map_texel(uv).rgb;
#endif
    return lobes;
}

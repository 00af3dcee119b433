// A mesh's material at one fragment. passes/material.c sets the uniforms.
#include "material/cut_out.glsl"
#include "material/extensions.glsl"
#include "material/filtering.glsl"
#include "gbuffer.glsl"
#include "light.glsl"
#include "material/parameters.glsl"
#include "material/relief.glsl"
#include "view.glsl"

in vec3 v_position, v_normal;
in vec4 v_tangent, v_color;
flat in float v_flag;

const float SOLID_ALPHA = 0.9999; // as in scene/scene.h

struct Material {
    Paint paint;
    Surface surface;
    vec3 emission;
    Lobes lobes;
    float alpha;
    vec2 uv;
    vec4 relief_shadows; // from the first four key lights
};

// The normal of the front side. Interpolation may have shortened it.
vec3 mesh_normal()
{
#ifdef VERTEX_NORMALS
    if (IS_ON(VERTEX_NORMALS))
        return v_normal;
#endif
#ifdef TRIANGLES
    vec3 facing = unit(cross(unit(dFdy(v_position)), unit(dFdx(v_position))));
    return gl_FrontFacing ? facing : -facing;
#else
    return vec3(0.0, 0.0, 1.0);
#endif
}

// Columns: along +u, along -v (up the image), and the normal.
mat3 tangent_frame(vec3 normal)
{
#ifdef VERTEX_TANGENTS
    if (IS_ON(VERTEX_TANGENTS)) // as interpolated, which is how MikkTSpace bakes normal maps
        return mat3(v_tangent.xyz, cross(normal, v_tangent.xyz) * (v_tangent.w < 0.0 ? -1.0 : 1.0), normal);
#endif
    normal = unit(normal);
    vec2 uv = v_uv0;
#ifdef ANISOTROPY_MAP
    if (HAS_MAP(MAP_ANISOTROPY))
        uv = map_uv(MAP_ANISOTROPY, v_uv0);
#endif
#ifdef CLEARCOAT_NORMAL_MAP
    if (HAS_MAP(MAP_CLEARCOAT_NORMAL))
        uv = map_uv(MAP_CLEARCOAT_NORMAL, v_uv0);
#endif
#ifdef NORMAL_MAP
    if (HAS_MAP(MAP_NORMAL))
        uv = map_uv(MAP_NORMAL, v_uv0);
#endif
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    vec3 along_x = dFdx(v_position), along_y = dFdy(v_position);
    float winding = uv_x.x * uv_y.y - uv_y.x * uv_x.y < 0.0 ? -1.0 : 1.0;
    vec3 tangent = unit(uv_y.y * along_x - uv_x.y * along_y) * winding;
    vec3 along_v = (uv_x.x * along_y - uv_y.x * along_x) * winding;
    float handedness = -dot(cross(normal, tangent), along_v);
    tangent = unit(tangent - normal * dot(normal, tangent));
    return mat3(tangent, cross(normal, tangent) * (handedness < 0.0 ? -1.0 : 1.0), normal);
}

// Finds the metal and base colour that reflect as much as these diffuse and specular colours.
void convert_specular(inout Material material, vec3 specular)
{
    const float dielectric = 0.04;
    const vec3 weights = vec3(0.299, 0.587, 0.114);
    vec3 diffuse = material.paint.color * (1.0 - largest(specular));
    float shine = sqrt(dot(specular * specular, weights));
    float b = sqrt(dot(diffuse * diffuse, weights)) / (1.0 - dielectric) + shine - 2.0 * dielectric;
    float root = sqrt(max(b * b - 4.0 * dielectric * (dielectric - shine), 0.0));
    float metallic = shine < dielectric ? 0.0 : saturate((root - b) / (2.0 * dielectric));
    vec3 as_dielectric = diffuse / (1.0 - dielectric) / max(1.0 - metallic, 1e-4);
    vec3 as_metal = (specular - dielectric * (1.0 - metallic)) / max(metallic, 1e-4);
    material.paint.color = saturate(mix(as_dielectric, as_metal, metallic * metallic));
    material.surface.metallic = metallic;
}

vec3 read_color_map(vec2 uv0, inout vec4 alphas)
{
#ifdef SHARP_COLOR_MAP
    vec4 texel = read_along(u_color_map, map_uv(MAP_COLOR, uv0), map_footprint(MAP_COLOR));
#else
    vec4 texel = color_map_texel(uv0);
#endif
    vec4 densest;
    alphas *= read_cuts(u_color_map, MAP_COLOR, uv0, vec4(0, 0, 0, 1), texel.a, densest);
#if defined(FINE_CUTS) || defined(CUTS_SAMPLES)
    texel += densest * saturate(1.0 - 16.0 * texel.a); // so faint a mean has lost its colour
#endif
#ifdef PREMULTIPLIED
    if (IS_ON(PREMULTIPLIED))
        texel.rgb *= 1.0 / max(texel.a, 1e-6);
#endif
    return texel.rgb;
}

// Returns the alpha of each sample: see cut_out.glsl.
vec4 read_color(inout Material material)
{
    vec3 color = v_color_factor.rgb;
    vec4 alphas = v_color_factor.aaaa, densest;
#ifdef VERTEX_COLORS
    if (IS_ON(VERTEX_COLORS)) {
        color *= v_color.rgb;
        alphas *= at_samples(v_color.a);
    }
#endif
#ifdef COLOR_MAP
    if (HAS_MAP(MAP_COLOR))
        color *= read_color_map(material.uv, alphas);
#endif
#ifdef OPACITY_MAP
    if (HAS_MAP(MAP_OPACITY))
        alphas *= read_cuts(u_opacity_map, MAP_OPACITY, material.uv, vec4(1, 0, 0, 0),
                            opacity_map_texel(material.uv).r, densest);
#endif
    material.paint.color = saturate(color);
    material.alpha = saturate(largest(vec3(alphas.xy, max(alphas.z, alphas.w))));
    return saturate(alphas);
}

void read_finish(inout Material material)
{
    vec4 finish = metallic_roughness_map_texel(material.uv);
#ifdef SPECULAR_GLOSSINESS
    finish *= vec4(v_glossy_color_factor, v_glossiness_factor);
    convert_specular(material, finish.rgb);
    material.surface.roughness = 1.0 - finish.a;
#else
    material.surface.metallic = v_metallic_factor * finish.b;
    material.surface.roughness = v_roughness_factor * finish.g;
#endif
#if defined(OCCLUSION_IN_ROUGHNESS_MAP)
    float occlusion = finish.r;
#else
    float occlusion = occlusion_map_texel(material.uv).r;
#endif
    material.paint.occlusion = HAS_MAP(MAP_OCCLUSION) ? mix(1.0, occlusion, v_occlusion_strength_factor) : 1.0;
    // Mesa regroups sums of products. The max hides whether this is one, so all variants round alike.
    material.emission = max(v_emission_factor * emission_map_texel(material.uv).rgb, 0.0);
}

Material material_at_fragment()
{
    Material material;
    material.uv = v_uv0;
    material.relief_shadows = vec4(0.0);
    material.surface.flag = v_flag;
    vec3 normal = mesh_normal();
    mat3 frame = tangent_frame(normal);
    // The back of a one-sided surface is culled, so this serves both kinds.
    normal = gl_FrontFacing ? normal : -normal;
    frame[2] = gl_FrontFacing ? frame[2] : -frame[2];

#ifdef RELIEF
    Relief relief = relief_at(v_uv0);
    vec3 hit = relief_hit(relief, v_uv0, direction_to_eye(gl_FragCoord.xy) * frame);
    material.uv = hit.xy;
#ifdef RELIEF_LIGHTS
    for (int i = 0; i < RELIEF_LIGHTS; i++)
        material.relief_shadows[i] =
            relief_shadow(relief, hit, unit(path_to_light(lights.keys[i].light, v_position)) * frame);
#endif
#endif

#ifdef RELIEF
    normal = frame * relief_normal(relief, material.uv);
#endif
#ifdef NORMAL_MAP
    vec3 bump = normal_map_texel(material.uv).xyz * 2.0 - 1.0;
    bump.xy *= v_normal_scale_factor;
#ifndef RELIEF
    bump.xy = gl_FrontFacing ? bump.xy : -bump.xy; // from behind, a bump is a dent
#endif
    if (HAS_MAP(MAP_NORMAL))
        normal = frame * bump;
#endif
    material.surface.normal = normal;

    vec4 alphas = read_color(material);
    read_finish(material);
    material.lobes = lobes_at_fragment(material.uv, frame, normal);
#ifdef CUTS_SAMPLES
    ivec4 kept = ivec4(greaterThanEqual(alphas, v_cutoff_and_bias.xxxx));
    gl_SampleMask[0] = kept.x | kept.y << 1 | kept.z << 2 | kept.w << 3;
#elif defined(ALPHA_TEST)
    if (material.alpha < v_cutoff_and_bias.x)
        discard;
#endif
    return material;
}

// Blended surfaces: lit and tone-mapped like the G-buffer, and added to their pixel's list.
// lint: TRIANGLES COLOR_MAP KEY_LIGHT_0=2 TILED_LIGHTS=5 AMBIENT ENVIRONMENT RADIANCE_LAYER=1 ALPHA_BLEND
// lint: VERTEX_NORMALS GLASS OPACITY_MAP ROUGHNESS_MAP OCCLUSION_IN_ROUGHNESS_MAP AMBIENT
// lint: MULTISAMPLED GLOW_LAYER=1 | SIGNED_CLIP_DEPTH
#include "material/fragment_depth.glsl"
#include "lighting/fragment_lists.glsl"
#include "gbuffer_read.glsl"
#include "lighting/layers.glsl"
#include "material/material.glsl"
#include "lighting/shade.glsl"

flat in float v_order;
layout(location = 0) out vec4 o_unused;

Layers shade(Material material)
{
    material.surface.normal = unit(material.surface.normal);
    Shading shading = shading_of(material.surface, v_position, gl_FragCoord.xy);
    vec3 base = material.paint.color;
    float opacity = 1.0, diffuse_share = 1.0;
#ifdef GLASS
    // One alpha can neither tint nor blur what is behind. So only the grey part of the colour
    // lets light through, less so if it is rough, and the rest is scattered.
    float grazing = pow(1.0 - shading.n_dot_v, 5.0);
    float clear = min(base.r, min(base.g, base.b)) / max(largest(base), 1e-4);
    float passing = material.transmission * mix(0.55, 1.0, clear) *
                    (1.0 - 0.6 * material.surface.roughness);
    diffuse_share = 1.0 - passing;
    opacity = 1.0 - passing * largest(base) * (1.0 - shading.metallic) * 0.96 * (1.0 - grazing);
#endif

    vec3 hidden;
    Reflection direct =
        direct_reflection(shading, gl_FragCoord.xy, material.relief_shadows, hidden);
    vec3 light = base * direct.tinted * mix(diffuse_share, 1.0, shading.metallic) + direct.plain +
                 material.emission;
#ifdef AMBIENT
    vec3 ambient = ambient_reflection(shading, base, material.surface.roughness, diffuse_share);
    light += max(ambient * material.paint.occlusion, 0.0); // see the emission in material.glsl
#endif

    Layers layers = material.surface.flag == MATERIAL_UNLIT
                        ? unlit_layers(base + material.emission, opacity)
                        : lit_layers(light, opacity);
#ifdef ALPHA_BLEND
    layers *= IS_ON(ALPHA_BLEND) ? material.alpha : 1.0;
#endif
    return layers;
}

// Its depth is 0 if the G-buffer hides it. One that lies on an opaque surface shows, as a decal.
Fragment placed_fragment()
{
    Fragment fragment;
    float depth = fragment_depth();
    vec2 slope = vec2(dFdx(depth), dFdy(depth));
    // Vertices snap to a 256th of a pixel, which tilts each triangle its own way.
    fragment.slack = 1e-6 * abs(depth) + (abs(slope.x) + abs(slope.y)) * (1.0 / 128.0);
#ifdef MULTISAMPLED
    mat4x2 offsets = mat4x2(sample_offsets()[0], sample_offsets()[1]);
    vec4 shown, depths = depth + slope * offsets;
    for (int i = 0; i < 4; i++) {
        current_sample = i;
        shown[i] = float((gl_SampleMaskIn[0] >> i & 1) != 0 &&
                         depths[i] + fragment.slack >= read_depth(gl_FragCoord.xy));
    }
    fragment.sample_depths = max(depths, 1e-30) * shown;
    fragment.depth = shown == vec4(0.0) ? 0.0 : max(depth, 1e-30);
#else
    fragment.depth = depth + fragment.slack >= read_depth(gl_FragCoord.xy) ? depth : 0.0;
#endif
    return fragment;
}

void add_to_list(Fragment fragment)
{
    int list = list_here();
    uint earlier = atomicAdd(lists[list].count, 1u);
    if (earlier > 0u && (earlier & (earlier - 1u)) == 0u)
        atomicMax(longest_list, earlier + 1u);
    if (earlier >= MOST_IN_LIST)
        return;
    uint place = atomicAdd(fragment_count, 1u);
    if (place > 1u << 31) // the count must not wrap round
        atomicMin(fragment_count, 1u << 31);
    if (place >= uint(u_region.w))
        return;
    fragment.order = uint(v_order) * MOST_IN_LIST + earlier;
    fragment.next = atomicExchange(lists[list].first, place);
    fragments[place] = fragment;
}

void main()
{
    o_unused = vec4(0.0);
    Fragment fragment = placed_fragment();
    Material material = material_at_fragment();
#ifdef MULTISAMPLED
    sample_positions = mat4x3(v_position, v_position, v_position, v_position) +
                       mat2x3(dFdx(v_position), dFdy(v_position)) *
                           mat4x2(sample_offsets()[0], sample_offsets()[1]);
#endif
    bool shows = fragment.depth > 0.0;
#ifdef ALPHA_BLEND
    shows = shows && (!IS_ON(ALPHA_BLEND) || material.alpha > 0.0);
#endif
#ifdef SOLID_PARTS
    shows = shows && (!IS_ON(SOLID_PARTS) || material.alpha < SOLID_ALPHA); // the G-buffer has the rest
#endif
    if (!shows)
        discard;
    Layers layers = shade(material);
    fragment.color = layers[0];
#ifdef RADIANCE_LAYER
    fragment.radiance = layers[1];
#endif
#ifdef GLOW_LAYER
    fragment.glow = layers[2];
#endif
    add_to_list(fragment);
}

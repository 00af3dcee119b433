// Blended surfaces: lit and tone-mapped like the G-buffer, and added to their pixel's list.
// lint: TRIANGLES COLOR_MAP KEY_LIGHT_0=2 TILED_LIGHTS=5 AMBIENT ENVIRONMENT RADIANCE_LAYER=1 ALPHA_BLEND
// lint: VERTEX_NORMALS WITH_GLASS OPACITY_MAP ROUGHNESS_MAP OCCLUSION_IN_ROUGHNESS_MAP AMBIENT
// lint: WITH_GLASS TRANSMISSION VOLUME SPECULAR CLEARCOAT SHEEN IRIDESCENCE ANISOTROPY KEY_LIGHT_0=10 AMBIENT
// lint: MULTISAMPLED GLOW_LAYER=1 EDGES RACING_FRAGMENTS | SIGNED_CLIP_DEPTH
#include "material/fragment_depth.glsl"
#include "lighting/fragment_lists.glsl"
#include "gbuffer_read.glsl"
#include "lighting/glass.glsl"
#include "lighting/layers.glsl"
#include "material/material.glsl"
#include "lighting/shade.glsl"

flat in float v_order;
layout(location = 0) out vec4 o_unused;

void shade(inout Fragment fragment, Material material)
{
    material.surface.normal = unit(material.surface.normal);
    Shading shading = shading_of(material.surface, v_position, gl_FragCoord.xy);
    vec3 base = material.paint.color;
#ifdef LOBES
    prepare_lobes(material.lobes, shading, base, material.surface.roughness);
    material.emission *= stack.under_coat;
#endif

    vec3 hidden;
    Reflection direct =
        direct_reflection(shading, gl_FragCoord.xy, material.relief_shadows, hidden);
    vec3 light = base * direct.tinted + direct.plain + material.emission;
#ifdef AMBIENT
    look_at_sky(shading, gl_FragCoord.xy, 128);
    vec3 ambient = ambient_reflection(shading, base, material.surface.roughness);
    light += max(ambient * occlusion_beyond_sky(material.paint.occlusion), 0.0); // see the emission in material.glsl
#endif

    Layers layers = material.surface.flag == MATERIAL_UNLIT
                        ? unlit_layers(base + material.emission, 1.0)
                        : lit_layers(light, 1.0);
#ifdef ALPHA_BLEND
    layers *= IS_ON(ALPHA_BLEND) ? material.alpha : 1.0;
#endif
    fragment.color = layers[0];
#ifdef RADIANCE_LAYER
    fragment.radiance = layers[1];
#endif
#ifdef GLOW_LAYER
    fragment.glow = layers[2];
#endif
#ifdef TRANSMISSION
    fragment.color.rgb = min(light, 1e30);
    describe_glass(fragment, shading, material.paint.occlusion);
#elif defined(WITH_GLASS)
    fragment.tint = vec4(NOT_GLASS);
    fragment.bend = fragment.haze = vec4(0.0);
#endif
}

#ifdef EDGES
flat in float v_ceiling; // see material/ribbon.glsl
#define AT_MOST_CEILING(depth) min(depth, v_ceiling)
#else
#define AT_MOST_CEILING(depth) (depth)
#endif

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
                         AT_MOST_CEILING(depths[i] + fragment.slack) >= read_depth(gl_FragCoord.xy));
    }
    fragment.sample_depths = max(depths, 1e-30) * shown;
    fragment.depth = shown == vec4(0.0) ? 0.0 : max(depth, 1e-30);
#else
    fragment.depth = AT_MOST_CEILING(depth + fragment.slack) >= read_depth(gl_FragCoord.xy) ? depth : 0.0;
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
#ifdef HAS_PRIMITIVE_ID // a GPU's fragments reach a list in any order
    earlier = uint(gl_PrimitiveID);
#endif
    set_order(fragment, uint(v_order), earlier);
    fragment.next = atomicExchange(lists[list].first, place);
    fragments[place] = fragment;
}

// Glass turns from clear to a mirror within the last pixel of its rim, whose centre may lie beyond
// it. Taken there, the normal would bead the rim, so it faces the eye as the pixel's mean does.
vec3 filter_rim(vec3 normal)
{
    vec3 to_eye = direction_to_eye(gl_FragCoord.xy);
    float facing = dot(normal, to_eye);
    float least = min(fwidth(facing), 0.2);
    return normal + to_eye * max(least - facing, 0.0);
}

void main()
{
    o_unused = vec4(0.0);
    Fragment fragment = placed_fragment();
    Material material = material_at_fragment();
#if defined(TRANSMISSION) && defined(MULTISAMPLED)
    material.surface.normal = filter_rim(unit(material.surface.normal));
#endif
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
    shade(fragment, material);
    add_to_list(fragment);
}

// Fills the G-buffer. Each target's define is its location.
// lint: TRIANGLES LAYOUT_SPHERICAL64 NORMAL_MAP COLOR_MAP ALPHA_TEST MAP_TRANSFORMS
// lint: VERTEX_NORMALS VERTEX_TANGENTS RELIEF RELIEF_MARCH RELIEF_LIGHTS=4 RELIEF_TARGET=2
// lint: LAYOUT_XYZ96 NORMAL_TARGET=2 EMISSION_TARGET=3 EMISSION_MAP OCCLUSION_MAP OPACITY_MAP RELIEF
// lint: LAYOUT_PRECISE96 NORMAL_TARGET=2 IDS_TARGET=3 PROBE_TARGET=4 TRUTH_TARGET=5 MOTION
// lint: SPECULAR_GLOSSINESS ROUGHNESS_MAP VERTEX_COLORS MIP_BIAS
// lint: MULTISAMPLED PACKED_TARGET=0 PACKED_EMISSION
// lint: PAINT_TARGET=0 SURFACE_TARGET=1 SIGNED_CLIP_DEPTH COLOR_MAP OPACITY_MAP SHARP_COLOR_MAP FINE_CUTS PREMULTIPLIED
// lint: GENERAL COLOR_MAP NORMAL_MAP OPACITY_MAP FINE_CUTS=0 MAP_TRANSFORMS=1 VERTEX_TANGENTS=2 PAINT_IS_ENCODED=3
// lint: SPECULAR CLEARCOAT CLEARCOAT_NORMAL_MAP SHEEN SPECULAR_TARGET=0 CLEARCOAT_TARGET=1 CLEARCOAT_NORMAL_TARGET=2 SHEEN_TARGET=3
// lint: IRIDESCENCE ANISOTROPY ANISOTROPY_MAP DIFFUSE_TRANSMISSION IRIDESCENCE_TARGET=0 ANISOTROPY_TARGET=1 DIFFUSE_TRANSMISSION_TARGET=2
// lint: TRANSMISSION VOLUME OPTICS_TARGET=0 TRANSMISSION_TARGET=1 VOLUME_TARGET=2
// lint: MULTISAMPLED ALPHA_TEST CUT_OUT=0 COLOR_MAP OPACITY_MAP VERTEX_COLORS=1 FINE_CUTS=2
#if defined(MULTISAMPLED) && defined(CUT_OUT)
#define CUTS_SAMPLES
#endif
#include "material/fragment_depth.glsl"
#include "material/lobes_write.glsl"
#include "material/material.glsl"

#ifdef PACKED_TARGET
layout(location = PACKED_TARGET) out uvec4 o_packed;
#endif
#ifdef PAINT_TARGET
layout(location = PAINT_TARGET) out vec4 o_target0;
layout(location = SURFACE_TARGET) out vec4 o_target1;
#endif
#ifdef NORMAL_TARGET
layout(location = NORMAL_TARGET) out vec4 o_target2;
#endif
#ifdef EMISSION_TARGET
layout(location = EMISSION_TARGET) out vec4 o_emission;
#endif
#ifdef RELIEF_TARGET
layout(location = RELIEF_TARGET) out vec4 o_relief_shadows;
#endif
#ifdef IDS_TARGET
layout(location = IDS_TARGET) out vec4 o_ids;
flat in vec4 v_ids;
#endif
#ifdef PROBE_TARGET
layout(location = PROBE_TARGET) out vec4 o_probe;
#endif
#ifdef TRUTH_TARGET
layout(location = TRUTH_TARGET) out vec4 o_truth;
#endif
#ifdef MOTION
in vec4 v_previous_clip;
#endif

void main()
{
    Material material = material_at_fragment();
    write_depth(fragment_depth());
    vec4 target0 = paint_pack(material.paint), target1, target2;
#ifdef PAINT_IS_ENCODED
    if (IS_ON(PAINT_IS_ENCODED))
        target0.rgb = material.paint.color;
#endif
    surface_pack(material.surface, target1, target2);
#ifdef PACKED_TARGET
    o_packed = uvec4(word_of(saturate(target0)), word_of(saturate(target1)), word_of(target2), 0u);
#endif
#ifdef PACKED_EMISSION
    o_packed.w = emission_pack(material.emission);
#endif
#ifdef PAINT_TARGET
    o_target0 = target0;
    o_target1 = target1;
#endif
#ifdef NORMAL_TARGET
    o_target2 = target2;
#endif
#ifdef EMISSION_TARGET
    o_emission = unpackUnorm4x8(emission_pack(material.emission));
#endif
#ifdef RELIEF_TARGET
    o_relief_shadows = material.relief_shadows;
#endif
    write_lobes(material.lobes);
#ifdef IDS_TARGET
    o_ids = v_ids;
#endif
#ifdef PROBE_TARGET
    vec2 motion = vec2(0.0);
#ifdef MOTION
    vec2 here = gl_FragCoord.xy;
#if defined(POINTS) || defined(RIBBONS)
    here = pixel_from_clip(view.projection * vec4(v_position, 1.0)); // its middle, as that is too
#endif
    if (v_previous_clip.w > 0.0)
        motion = here - pixel_from_clip(v_previous_clip);
#endif
    o_probe = vec4(material.uv, motion);
#endif
#ifdef TRUTH_TARGET
    // By the chord, since an arc cosine has no precision at small angles.
    float chord = distance(unit(material.surface.normal), surface_unpack(target1, target2).normal);
    float sine = min(0.5 * chord, 1.0);
    o_truth = vec4(v_position, degrees(2.0 * (sine < 0.05 ? sine : asin(sine))));
#endif
}

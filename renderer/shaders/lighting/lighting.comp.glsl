// Lighting for a GPU, straight to the picture. Each work group finds the local lights of its own
// tile, so the CPU never waits for the depths.
// lint: LOCAL_LIGHT_WORDS=2 TILED_LIGHTS=5 KEY_LIGHT_0=10 AMBIENT ENVIRONMENT SSAO FLAGGED
// lint: MULTISAMPLED KEY_LIGHT_0=49 | LOCAL_LIGHT_WORDS=8 TILED_LIGHTS=1 SHEEN_TARGET RELIEF_TARGET
#include "lighting/shade_pixel.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
const int GROUP_SIZE = 16 * 8;

layout(rgba8, binding = 0) writeonly uniform highp image2D u_picture;

#ifdef LOCAL_LIGHT_WORDS
uniform int u_local_count;
shared uint nearest, farthest; // positive floats sort as their bits do

void find_lights(int first)
{
    vec2 corner = vec2(gl_WorkGroupID.xy * gl_WorkGroupSize.xy);
    vec3 low = vec3(1e38), high = vec3(-1e38);
    for (int i = 0; i < 4; i++) {
        vec3 point = position_from_depth(corner + vec2(gl_WorkGroupSize.xy) * float(i & 1),
                                         uintBitsToFloat(i < 2 ? nearest : farthest));
        low = min(low, point);
        high = max(high, point);
    }
    for (int i = first; i < u_local_count; i += GROUP_SIZE) {
        vec4 sphere = TABLE_TEXEL(u_light_table, 4 * (lights.unbounded_count + i) + 3);
        if (distance(sphere.xyz, clamp(sphere.xyz, low, high)) <= sphere.w)
            atomicOr(tile_lights[i >> 5], 1u << (i & 31));
    }
}

void note_depth(float depth)
{
    if (depth > 0.0) {
        atomicMax(nearest, floatBitsToUint(depth));
        atomicMin(farthest, floatBitsToUint(depth));
    }
}

void note_depths(vec2 pixel)
{
#ifdef MULTISAMPLED
    for (int i = 0; i < 4; i++)
        note_depth(texelFetch(u_depth, ivec2(pixel), i).r);
#else
    note_depth(read_depth(pixel));
#endif
}
#endif

bool has_surface(vec2 pixel)
{
#ifdef MULTISAMPLED
    return sample_depths(pixel) != vec4(0.0);
#else
    return read_depth(pixel) > 0.0;
#endif
}

void main()
{
    vec2 pixel = vec2(gl_GlobalInvocationID.xy) + 0.5;
    bool in_image = all(lessThan(pixel, image_size().xy));
#ifdef LOCAL_LIGHT_WORDS
    int thread = int(gl_LocalInvocationIndex);
    for (int word = thread; word < LOCAL_LIGHT_WORDS; word += GROUP_SIZE)
        tile_lights[word] = 0u;
    if (thread == 0) {
        nearest = 0u;
        farthest = floatBitsToUint(1.0);
    }
    barrier();
    if (in_image)
        note_depths(pixel);
    barrier();
    if (nearest != 0u)
        find_lights(thread);
    barrier();
#endif
    if (in_image && has_surface(pixel))
        imageStore(u_picture, ivec2(pixel), finish_picture(shade_pixel(pixel)[0]));
}

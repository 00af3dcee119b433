// Tiled lighting for a GPU, straight to the picture: each work group finds the lights of its own
// tile, so the CPU never waits for the depths.
// lint: TILED_LIGHTS=5 KEY_LIGHT_0=10 AMBIENT ENVIRONMENT SSAO FLAGGED
#ifndef LOCAL_LIGHT_WORDS
#define LOCAL_LIGHT_WORDS 1
#endif
#include "lighting/shade_gbuffer.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
const int GROUP_SIZE = 16 * 8;

layout(rgba8, binding = 0) writeonly uniform highp image2D u_picture;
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

void main()
{
    int thread = int(gl_LocalInvocationIndex);
    vec2 pixel = vec2(gl_GlobalInvocationID.xy) + 0.5;
    float depth = all(lessThan(pixel, image_size().xy)) ? read_depth(pixel) : 0.0;
    for (int word = thread; word < LOCAL_LIGHT_WORDS; word += GROUP_SIZE)
        tile_lights[word] = 0u;
    if (thread == 0) {
        nearest = 0u;
        farthest = floatBitsToUint(1.0);
    }
    barrier();
    if (depth > 0.0) {
        atomicMax(nearest, floatBitsToUint(depth));
        atomicMin(farthest, floatBitsToUint(depth));
    }
    barrier();
    if (nearest != 0u)
        find_lights(thread);
    barrier();
    if (depth > 0.0) {
        vec4 color = shade(pixel, position_from_depth(pixel, depth))[0];
        imageStore(u_picture, ivec2(pixel), picture_over(color, encoded_background()));
    }
}

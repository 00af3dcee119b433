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

#ifdef MULTISAMPLED
vec4 apart(sampler2DMS target, vec2 pixel, int index)
{
    return 255.0 * abs(texelFetch(target, ivec2(pixel), index) - texelFetch(target, ivec2(pixel), 0));
}

// With the tolerances of edges.frag. A signature would cost a GPU more to write than this does.
bool is_like_first_sample(vec2 pixel, int index)
{
    current_sample = 0;
    vec3 first = position_from_depth(pixel, read_depth(pixel));
    float width = distance(first, position_from_depth(pixel + vec2(0.0, 1.0), read_depth(pixel)));
    Lobes lobes = read_lobes(pixel);
    vec3 emission = read_emission(pixel);
    current_sample = index;
    return abs(position_from_depth(pixel, read_depth(pixel)).z - first.z) < 2.5 * width &&
           all(lessThan(apart(u_target0, pixel, index), vec4(1.5))) &&
           all(lessThan(apart(u_target1, pixel, index), vec4(3.5, 3.5, 0.5, 3.5))) &&
           read_emission(pixel) == emission && read_lobes(pixel) == lobes;
}

bool has_surface(vec2 pixel, out bool on_edge)
{
    int covered = 0;
    for (int i = 0; i < 4; i++)
        covered += int(texelFetch(u_depth, ivec2(pixel), i).r > 0.0);
    on_edge = covered < 4;
    for (int i = 1; i < 4 && !on_edge; i++)
        on_edge = !is_like_first_sample(pixel, i);
    return covered > 0;
}
#else
bool has_surface(vec2 pixel, out bool on_edge)
{
    on_edge = false;
    return read_depth(pixel) > 0.0;
}
#endif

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
    bool on_edge;
    if (in_image && has_surface(pixel, on_edge))
        imageStore(u_picture, ivec2(pixel), finish_picture(shade_pixel(pixel, on_edge)[0]));
}

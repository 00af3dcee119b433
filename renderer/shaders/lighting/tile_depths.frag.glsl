// The nearest and farthest depth in each tile; both 0 if it is empty.
// lint: MULTISAMPLED
#include "gbuffer_read.glsl"

layout(location = 0) out vec4 o_depths;

void main()
{
    ivec2 corner = ivec2(gl_FragCoord.xy) << tile_grid().x;
    int side = 1 << tile_grid().x, at = 0;
    float nearest = 0.0, farthest = 2.0;
    do {
        vec2 start = vec2(corner + ivec2(at & (side - 1), at >> tile_grid().x)) + 0.5;
        for (int i = 0; i < 8; i++) {
#ifdef MULTISAMPLED
            current_sample = i & 3;
            float depth = read_depth(start + vec2(i >> 2, 0));
#else
            float depth = read_depth(start + vec2(i, 0));
#endif
            nearest = max(nearest, depth);
            farthest = min(farthest, depth > 0.0 ? depth : 2.0);
        }
#ifdef MULTISAMPLED
        at += 2;
#else
        at += 8;
#endif
    } while (at < side * side);
    o_depths = vec4(nearest, min(farthest, nearest), 0.0, 0.0);
}

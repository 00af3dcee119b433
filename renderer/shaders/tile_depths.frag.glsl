// The nearest and farthest depth in each tile; both 0 if it is empty.
uniform sampler2D u_depth;
uniform int u_tile_shift;

layout(location = 0) out vec4 o_depths;

void main()
{
    ivec2 corner = ivec2(gl_FragCoord.xy) << u_tile_shift;
    ivec2 last = textureSize(u_depth, 0) - 1;
    int side = 1 << u_tile_shift, at = 0;
    float nearest = 0.0, farthest = 2.0;
    do {
        ivec2 start = corner + ivec2(at & (side - 1), at >> u_tile_shift);
        for (int i = 0; i < 8; i++) {
            float depth = texelFetch(u_depth, min(start + ivec2(i, 0), last), 0).r;
            nearest = max(nearest, depth);
            farthest = min(farthest, depth > 0.0 ? depth : 2.0);
        }
        at += 8;
    } while (at < side * side);
    o_depths = vec4(nearest, min(farthest, nearest), 0.0, 0.0);
}

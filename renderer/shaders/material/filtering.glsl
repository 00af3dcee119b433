// Reads a map where one mipmap is not enough. `footprint` has what a step of one pixel to the
// right, and down, adds to `uv`.
//
// Where the footprint is long and narrow, as on a floor at a grazing angle, several fetches along
// it read a sharper mipmap. Each may be twice as long as the footprint is wide.
// The sampler reads one mipmap, and the fetches take turns between two. So two places along the
// footprint cost what one does.
vec4 read_along(sampler2D map, vec2 uv, mat2 footprint)
{
    const float most_fetches = 8.0;
    vec2 size = vec2(textureSize(map, 0)), x = footprint[0] * size, y = footprint[1] * size;
    bool along_x = dot(x, x) > dot(y, y);
    float span = sqrt(max(along_x ? dot(x, x) : dot(y, y), 1e-12));
    float width = abs(x.x * y.y - x.y * y.x) / span;
    float piece = min(max(max(2.0 * width, span / most_fetches), 1.0), span);
    float level = max(log2(piece), 0.0), left = floor(span / piece + 0.5);
    vec2 stride = (along_x ? footprint[0] : footprint[1]) / left;
    vec2 at = uv - stride * (0.5 * (left - 1.0));
    vec2 levels = level + vec2(-0.25, 0.25), weights = vec2(1.0 / left);
#ifndef MIP_BIAS // with which the samples' biases blend the mipmaps
    if (left < 1.5) {
        // The even and the odd one, which no pixel of a quad has the other way round.
        levels = 2.0 * floor(0.5 * level + vec2(0.5, 0.0)) + vec2(0.0, 1.0);
        weights = 1.0 - abs(level - levels);
        left = level > 0.0 ? 2.0 : 1.0;
        stride = vec2(0.0);
    }
#else
    levels = vec2(level);
#endif
    vec4 sum = vec4(0.0);
    do {
        sum += textureLod(map, at, levels.x) * weights.x;
        at += stride;
        levels = levels.yx;
        weights = weights.yx;
    } while (--left > 0.5);
    return sum;
}

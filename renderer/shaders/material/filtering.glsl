// Two ways to read a map where one mipmap is not enough. `footprint` has what a step of one pixel
// to the right, and down, adds to `uv`.

// Where the footprint is long and narrow, as on a floor at a grazing angle, several fetches along
// it read a sharper mipmap. Each may be twice as long as the footprint is wide.
vec4 read_along(sampler2D map, vec2 uv, mat2 footprint)
{
    const float most_fetches = 8.0;
    vec2 size = vec2(textureSize(map, 0)), x = footprint[0] * size, y = footprint[1] * size;
    bool along_x = dot(x, x) > dot(y, y);
    float span = sqrt(max(along_x ? dot(x, x) : dot(y, y), 1e-12));
    float width = abs(x.x * y.y - x.y * y.x) / span;
    float piece = min(max(max(2.0 * width, span / most_fetches), 1.0), span);
    float level = log2(piece), fetches = floor(span / piece + 0.5), left = fetches;
    vec2 stride = (along_x ? footprint[0] : footprint[1]) / fetches;
    vec2 at = uv - stride * (0.5 * (fetches - 1.0));
    vec4 sum = vec4(0.0);
    do {
        sum += textureLod(map, at, level);
        at += stride;
    } while (--left > 0.5);
    return sum / fetches;
}

// A mipmap's alpha is a mean, so a test of it would wipe out, or close up, what is finer than a
// pixel. A cut-out therefore asks the full-sized map, at the pixel's centre like any geometry. Where
// a blurred map shows no edge, it asks at a spot that varies between pixels: a regular grid of
// centres could fall between regular bars every time. `alpha` picks the component that cuts.
vec4 read_spot(sampler2D map, vec2 uv, mat2 footprint, vec4 alpha)
{
    vec2 size = vec2(textureSize(map, 0));
    float texels = max(length(footprint[0] * size), length(footprint[1] * size));
    float blurred = dot(textureLod(map, uv, log2(max(texels, 1e-6)) + 1.0), alpha);
    float freedom = saturate(2.0 * texels - 2.0) * saturate(1.0 - 8.0 * fwidth(blurred));
    vec2 scatter = fract(mat2(0.7548777, 0.618034, 0.5698403, 0.4142136) * gl_FragCoord.xy) - 0.5;
#ifdef MULTISAMPLED // each of four samples has a quarter of the rows and columns to itself
    scatter *= 0.25;
#endif
    return textureLod(map, uv + footprint * scatter * freedom, 0.0);
}

// A gradual change keeps its mean, whose cut is clean.
float cut_out_alpha(float mean, float spot)
{
    return abs(spot - mean) < 0.1 ? mean : spot;
}

// The job's background image.
#include "lens.glsl"

uniform sampler2D u_image;
uniform vec3 u_image_u, u_image_v; // each from a pixel's (x, y, 1)
uniform vec3 u_image_taps;            // their offset in u and v, and their mipmap

// In sRGB. The taps move apart as the image shrinks, until the next mipmap takes over.
vec3 background_image(vec2 pixel)
{
#ifdef LENS // it fills the distorted frame, and is not itself distorted
    pixel = lens_pixel(pixel);
#endif
    vec2 uv = vec2(dot(u_image_u, vec3(pixel, 1.0)), dot(u_image_v, vec3(pixel, 1.0)));
    vec2 a = u_image_taps.xy, b = vec2(a.x, -a.y);
    float level = u_image_taps.z;
    return 0.25 * (textureLod(u_image, uv + a, level) + textureLod(u_image, uv - a, level) +
                   textureLod(u_image, uv + b, level) + textureLod(u_image, uv - b, level)).rgb;
}

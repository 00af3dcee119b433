// For fragment shaders: the frame's constants, and view-space position rebuilt from depth.
// A pixel is given by its centre, as in gl_FragCoord.
#include "constants.glsl"

#ifdef RELAY_CONSTANTS
FRAME_CONSTANTS(CONSTANT_IN)
#else
FRAME_CONSTANTS(CONSTANT_READ)
#endif

// One texel of a target of the image's size. On llvmpipe, texelFetch takes twice the instructions.
#define FETCH(image, pixel) textureLod(image, (pixel) * image_size().zw, 0.0)

bool is_orthographic()
{
    return up_and_ortho().w > 0.5;
}

vec3 position_from_depth(vec2 pixel, float depth)
{
#ifdef RECONSTRUCT_FRUSTUM
    vec2 on_near_plane = view.near_plane.xy + view.near_plane.zw * pixel * image_size().zw;
    float span = view.far - view.near;
    if (is_orthographic())
        return vec3(on_near_plane, depth * span - view.far);
    float depth_over_near = view.far / (view.near + depth * span);
    return vec3(on_near_plane, -view.near) * depth_over_near;
#else
    // The inverse projection times (x, y, depth, 1), without the terms that are always zero.
    vec2 xy = pixel * ray_from_pixel().xy + ray_from_pixel().zw;
    vec2 zw = depth * depth_terms().xy + depth_terms().zw;
    return vec3(xy, zw.x) * (1.0 / zw.y);
#endif
}

vec2 pixel_from_clip(vec4 clip)
{
    return (clip.xy / clip.w * 0.5 + 0.5) * image_size().xy;
}

vec3 direction_to_eye(vec2 pixel)
{
    vec2 slope = is_orthographic() ? vec2(0.0) : pixel * ray_from_pixel().xy + ray_from_pixel().zw;
    return normalize(vec3(-slope, 1.0));
}

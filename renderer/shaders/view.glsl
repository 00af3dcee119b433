// The camera, and view-space position rebuilt from depth. passes/frame.c fills the block.
layout(std140, binding = 0) uniform View {
    mat4 projection;
    mat4 unprojection; // takes pixels and depth, so the viewport is part of it
    mat4 to_world;
    vec4 near_plane; // x and y of its top left corner, then its width and (negative) height
    vec2 size;       // in pixels
    float near, far;
    float orthographic; // 0 or 1
    float mip_bias;
    float point_size;
} view;

vec3 position_from_depth(vec2 pixel, float depth)
{
#ifdef RECONSTRUCT_FRUSTUM
    vec2 on_near_plane = view.near_plane.xy + view.near_plane.zw * pixel / view.size;
    float span = view.far - view.near;
    if (view.orthographic > 0.5)
        return vec3(on_near_plane, depth * span - view.far);
    float depth_over_near = view.far / (view.near + depth * span);
    return vec3(on_near_plane, -view.near) * depth_over_near;
#else
    vec4 position = view.unprojection * vec4(pixel, depth, 1.0);
    return position.xyz / position.w;
#endif
}

vec2 pixel_from_clip(vec4 clip)
{
    return (clip.xy / clip.w * 0.5 + 0.5) * view.size;
}

vec3 direction_to_eye(vec3 position)
{
    return view.orthographic > 0.5 ? vec3(0.0, 0.0, 1.0) : normalize(-position);
}

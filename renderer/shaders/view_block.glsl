// The camera. passes/aim.c fills the block.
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

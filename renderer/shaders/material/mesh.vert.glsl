// Meshes, for the G-buffer, the forward pass and shadow maps. The linker drops unused outputs.
// lint: MOTION POINTS | MOTION RIBBONS EDGES | SHADOW_PASS
#include "material/ribbon.glsl"
#include "view_block.glsl"

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_tangent;
layout(location = 3) in vec2 a_uv0;
layout(location = 4) in vec2 a_uv1;
layout(location = 5) in vec4 a_color;
layout(location = 6) in vec3 a_previous_position;

// Of the instance: see passes/instances.c. The matrices come row by row.
layout(location = 7) in mat3x4 a_model_view; // for a shadow map, all the way to clip space
layout(location = 10) in mat3x4 a_normal_matrix; // and in w, the draw's place, id and label
layout(location = 13) in mat3x4 a_own; // its first factors, or with MOTION its previous matrix

uniform vec2 u_uv_scale;
uniform float u_handedness; // -1 if the matrix mirrors
uniform vec2 u_stroke;      // pixels: a point's size, or 0 for the view's; half a ribbon's width

// Passed on as they are, for the reason in constants.glsl.
uniform vec4 u_factors[(@FACTOR_FLOATS@ + 3) / 4];
uniform vec2 u_cutoff_and_flag;
flat out vec4 v_ids;
flat out float v_flag, v_order, v_ceiling;
flat out vec2 v_cutoff_and_bias;
#for FACTOR
flat out @type@ v_@name@_factor;
#end

#ifdef MOTION
#define NUMBER_AT(i) u_factors[(i) / 4][(i) % 4]
#else
#define NUMBER_AT(i) ((i) < 12 ? a_own[(i) / 4 % 3] : u_factors[(i) / 4])[(i) % 4]
#endif
#define RGB_AT(i) vec3(NUMBER_AT(i), NUMBER_AT(i + 1), NUMBER_AT(i + 2))
#define RGBA_AT(i) vec4(RGB_AT(i), NUMBER_AT(i + 3))

// The depth pre-pass and the pass after it must agree to the bit.
invariant gl_Position;
out vec3 v_position, v_traced, v_normal;
out vec4 v_tangent, v_color, v_previous_clip;
out vec2 v_uv0, v_uv1, v_clip_depth;
out float v_scale;

void main()
{
    // Only a shadow map has a last row, and it has no normals.
    mat4 model_view =
        transpose(mat4(a_model_view[0], a_model_view[1], a_model_view[2], a_normal_matrix[0]));
    vec4 position = model_view * vec4(a_position, 1.0);
    vec3 previous_position = a_previous_position;
#ifdef RIBBONS
    vec3 to_other_end = mat3(model_view) * a_tangent.xyz;
    mat2x3 to_corners = mat3(model_view) * mat2x3(a_normal, vec3(a_uv0, a_uv1.x));
    v_ceiling = edge_ceiling(position.xyz, to_other_end, u_stroke.y, to_corners);
    previous_position += a_tangent.xyz * slide_to_near_plane(position, to_other_end);
#endif
#ifdef SHADOW_PASS
    gl_Position = position;
#else
    gl_Position = view.projection * vec4(position.xyz, 1.0);
#endif
#ifdef RIBBONS
    vec3 shift = spread_ribbon(gl_Position, position.xyz, to_other_end, a_tangent.w, u_stroke.y,
                               u_handedness, to_corners);
    gl_Position.xy += shift.xy * gl_Position.w;
#endif
    v_clip_depth = gl_Position.zw;
#ifdef EDGES
    v_clip_depth.x += shift.z;
#endif
#ifdef POINTS
    gl_PointSize = u_stroke.x > 0.0 ? u_stroke.x : view.point_size;
#endif
    v_position = position.xyz;
    v_normal = unit(transpose(mat3(a_normal_matrix)) * a_normal);
    vec2 flips = mix(vec2(1.0), vec2(-1.0), lessThan(u_uv_scale, vec2(0.0)));
    vec3 tangent = mat3(model_view) * a_tangent.xyz;
    v_tangent = vec4(unit(tangent - v_normal * dot(v_normal, tangent)) * flips.x,
                     a_tangent.w * u_handedness * flips.x * flips.y);
    v_uv0 = a_uv0 * u_uv_scale;
    v_uv1 = a_uv1 * u_uv_scale;
    v_color = a_color;
    // Across the surface, so that a flattened box is a thin pane.
    v_scale = length(mat3(model_view) * unit(a_normal == vec3(0.0) ? vec3(1.0) : a_normal));
#for FACTOR
    v_@name@_factor = @kind@_AT(@first@);
#end
    v_flag = u_cutoff_and_flag.y;
    uvec2 ids = uvec2(a_normal_matrix[1].w, a_normal_matrix[2].w);
    v_ids = unpackUnorm4x8(ids.x | ids.y << 16);
    v_order = a_normal_matrix[0].w;
    v_cutoff_and_bias = vec2(u_cutoff_and_flag.x, view.mip_bias);
#ifdef MOTION
    v_previous_clip = (transpose(a_own) * vec4(previous_position, 1.0)).xyzz;
    v_traced = v_previous_clip.xyz + mat3(model_view) * (a_previous_position - a_position);
#endif
}

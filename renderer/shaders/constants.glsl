// The uniforms that the hot shaders read, each behind a function.
//
// In a fragment shader, llvmpipe fetches a uniform float lane by lane, in about 20 instructions,
// but a flat varying in one. So with RELAY_CONSTANTS the vertex shader reads them and passes them
// on. The linker drops those that a variant does not use.
#include "light.glsl"
#include "view_block.glsl"

uniform vec4 u_background, u_encoded_background, u_sample_offsets[2];
uniform int u_tile_shift, u_tile_columns;

#define FRAME_CONSTANTS(X)                                                                         \
    X(vec4, ray_from_pixel, c0, vec4(view.unprojection[0].x, view.unprojection[1].y,               \
                                     view.unprojection[3].xy))                                     \
    X(vec4, depth_terms, c1, vec4(view.unprojection[2].zw, view.unprojection[3].zw))               \
    X(vec4, image_size, c2, vec4(view.size, 1.0 / view.size))                                      \
    X(vec4, up_and_ortho, c3, vec4(lights.to_environment[0].y, lights.to_environment[1].y,         \
                                   lights.to_environment[2].y, view.orthographic))                 \
    X(vec4, sky_and_exposure, c4, vec4(lights.sky.rgb, lights.exposure))                           \
    X(vec4, ground_and_shadow_texel, c5, vec4(lights.ground.rgb, lights.shadow_texel))             \
    X(mat3, to_environment, c6, mat3(lights.to_environment))                                       \
    X(vec3, environment_scale, c7, vec3(lights.environment_texel, lights.environment_intensity))   \
    X(vec2, irradiance_level, c8, lights.environment_levels[7].zw)                                 \
    X(vec4, background, c9, u_background)                                                          \
    X(ivec2, tile_grid, c10, ivec2(u_tile_shift, u_tile_columns))                                  \
    X(mat4, key0_shadow, c11, mat4(lights.keys[0].shadow_rows[0], lights.keys[0].shadow_rows[1],   \
                                   lights.keys[0].shadow_rows[2], lights.keys[0].shadow))          \
    X(mat3x4, key0, c12, light_columns(lights.keys[0].light))                                      \
    X(mat3x4, key1, c13, light_columns(lights.keys[1].light))                                      \
    X(mat2x4, sample_offsets, c14, mat2x4(u_sample_offsets[0], u_sample_offsets[1]))               \
    X(vec4, encoded_background, c15, u_encoded_background)

#define CONSTANT_OUT(type, name, varying_name, value) flat out type varying_name;
#define CONSTANT_COPY(type, name, varying_name, value) varying_name = value;
#define CONSTANT_IN(type, name, varying_name, value)                                               \
    flat in type varying_name;                                                                     \
    type name() { return varying_name; }
#define CONSTANT_READ(type, name, varying_name, value) type name() { return value; }

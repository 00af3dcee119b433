// The frame's lights, in view space. plan/lights.h has the same structs.
struct Light {
    vec4 position; // w: 1 / range^2; for a directional light -1, and xyz points at it
    vec4 color;    // w: the cone's offset
    vec4 cone;     // the direction times the cone's scale; zero for other lights. w: 1 if `even`
};

// A light that every pixel evaluates, and that may cast shadows.
struct KeyLight {
    Light light;
    vec4 shadow_rows[3]; // view space to the map's
    vec4 shadow;         // first layer, kind, near plane, size of a texel
    vec4 shadow_details[5]; // the shift and zoom of each finer layer; the zoom is 0 without one
    // x: the source's radius, for a parallel light at a distance of 1. y: for a parallel light the
    // same at a map depth of 1, and otherwise how near it the casters come.
    vec4 shadow_source;
    vec4 shadow_ceiling; // times a point, the furthest that a parallel light's casters are from it
};

layout(std140, binding = 1) uniform Lights {
    vec4 sky, ground;
    mat4 to_environment;
    vec4 environment_levels[8]; // top row and side of a level, then of the next
    vec2 environment_texel;
    float environment_intensity, exposure;
    float shadow_texel, cube_scale;
    int key_count, unbounded_count;
    KeyLight keys[40];
    // See plan/shadow_sky.h.
    mat4 to_sky_maps;
    mat2x4 sky_regions[2];    // the middle and the half size of each
    vec4 sky_scales;          // of the depth; a tile's texel; and the number of regions
    vec4 sky_directions[256]; // w: the weight
} lights;

mat3x4 light_columns(Light light)
{
    return mat3x4(light.position, light.color, light.cone);
}

Light light_from_columns(mat3x4 columns)
{
    return Light(columns[0], columns[1], columns[2]);
}

vec3 path_to_light(Light light, vec3 position)
{
    return light.position.xyz - (light.position.w < 0.0 ? vec3(0.0) : position);
}

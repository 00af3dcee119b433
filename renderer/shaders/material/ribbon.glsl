// Spreads the vertices of assets/meshes/ribbons.h to a width in pixels.
#include "view_block.glsl"

// A lift is towards the eye, in the widths that a pixel has there, and a slope is that for a pixel.
const float BIAS = 0.05, CURVE_SLOPE = 0.25, FLOOR_SLOPE = 3.0;

struct Ribbon {
    vec3 position;
    vec2 focal;   // with the projection's signs
    float depth;  // 1 if orthographic
    vec2 along;   // on the screen, towards the other end
    float slope;  // in that direction
};

// Which way a point moves on the screen (xy) and how it nears the eye (z), in pixels times the
// square of its depth.
vec3 on_screen(Ribbon ribbon, vec3 way)
{
    vec2 shift = way.xy * ribbon.depth + (1.0 - view.orthographic) * ribbon.position.xy * way.z;
    return vec3(ribbon.focal * shift, way.z * ribbon.depth * abs(ribbon.focal.y));
}

// What a lift adds to clip z, with enough for rounding.
float clip_lift(float lift)
{
    float share = lift / abs(view.projection[1].y * 0.5 * view.size.y); // of the depth, or metres
    return view.orthographic > 0.5 ? share * view.projection[2].z
                                   : (share + 2e-6) * view.projection[3].z;
}

// How high a ribbon must be `across` pixels from its middle to lie on a face; below 0 if the face
// is on the other side. One that is narrower than the ribbon, as when it is seen edge-on, ends at
// its third corner, and the middle rises to that too.
float face_lift(Ribbon ribbon, vec3 to_corner, float across, float half_width, float least_limit)
{
    const float UNSEEN = 0.01; // pixels
    vec3 moved = on_screen(ribbon, to_corner);
    float corner_depth = ribbon.depth - (1.0 - view.orthographic) * to_corner.z;
    moved /= ribbon.depth * max(corner_depth, 1e-3 * ribbon.depth);
    float sideways = dot(moved.xy, vec2(-ribbon.along.y, ribbon.along.x));
    float rise = max(moved.z - dot(moved.xy, ribbon.along) * ribbon.slope, 0.0);
    if (abs(sideways) < UNSEEN || across * sideways < 0.0)
        return -1.0;
    if (across == 0.0)
        return abs(sideways) < half_width ? rise : 0.0;
    return min(rise * across / sideways, max(rise, least_limit));
}

// Each half of an edge lies on the face beneath it, so it needs almost no bias, and what a thin
// wall hides stays hidden. Beyond its faces it rises enough to clear what the mesh stands on.
float edge_lift(Ribbon ribbon, float across, float beyond, float half_width, mat2x3 to_corners)
{
    float over_floor = FLOOR_SLOPE * length(vec2(across, beyond));
    float lift = max(face_lift(ribbon, to_corners[0], across, half_width, over_floor),
                     face_lift(ribbon, to_corners[1], across, half_width, over_floor));
    lift = lift < 0.0 || beyond > 0.0 ? max(lift, over_floor) : lift;
    return BIAS + lift + CURVE_SLOPE * abs(across);
}

// The depth of the nearest that an edge's faces come. The plane of a steep one goes on far beyond.
float edge_ceiling(vec3 position, vec3 to_other_end, float half_width, mat2x3 to_corners)
{
    position.z += max(to_other_end.z, 0.0);
    vec2 end = (view.projection * vec4(position, 1.0)).zw;
    position.z += max(max(to_corners[0].z, to_corners[1].z), 0.0);
    vec2 corner = (view.projection * vec4(position, 1.0)).zw;
    end.x += clip_lift(BIAS + FLOOR_SLOPE * half_width);
    corner.x += clip_lift(BIAS + CURVE_SLOPE * half_width);
    return corner.y > 0.0 ? max(end.x / end.y, corner.x / corner.y) : 1e30;
}

// An end behind the camera would turn its ribbon inside out, so it moves up to the near plane.
// Returns by how many times `to_other_end`.
float slide_to_near_plane(inout vec4 position, vec3 to_other_end)
{
    float plane = -0.999 * view.near;
    if (view.orthographic > 0.5 || position.z <= plane || to_other_end.z >= 0.0)
        return 0.0;
    float times = (plane - position.z) / to_other_end.z;
    position.xyz = vec3(position.xy + times * to_other_end.xy, plane);
    return times;
}

// How far the vertex moves in normalised x and y, and an edge's in clip z. All is in view space.
vec3 spread_ribbon(vec4 clip, vec3 position, vec3 to_other_end, float place, float half_width,
                   float handedness, mat2x3 to_corners)
{
    Ribbon ribbon;
    ribbon.position = position;
    ribbon.focal = vec2(view.projection[0].x, view.projection[1].y) * 0.5 * view.size;
    ribbon.depth = clip.w;
    vec3 moved = on_screen(ribbon, unit(to_other_end));
    float extent = length(moved.xy);
    bool is_a_dot = !(extent > 1e-6 * abs(moved.z));
    ribbon.along = is_a_dot ? vec2(sign(to_other_end.z), 0.0) : moved.xy / extent;
    ribbon.slope = is_a_dot ? 0.0 : moved.z / extent;

    bool on_cap = place > 2.0;
    place = on_cap ? place - 4.0 : place;
    float across = half_width * place * handedness;
    float beyond = on_cap ? half_width * sqrt(1.0 - place * place) : 0.0;
    vec2 pixels = vec2(-ribbon.along.y, ribbon.along.x) * across - ribbon.along * beyond;
    float lift = edge_lift(ribbon, across, beyond, half_width, to_corners);
    return vec3(2.0 * pixels / view.size, clip_lift(lift));
}

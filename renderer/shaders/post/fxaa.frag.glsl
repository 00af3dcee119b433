// Smooths the stair steps of edges, by the method of Lottes (2009): find which way an edge runs and
// where its step ends, and blend across it in proportion.
#include "color.glsl"
#include "post/effect.glsl"

// Alpha counts too, so that a black shape on a transparent background has an edge.
float brightness(vec4 color)
{
    return sqrt(luminance(color.rgb)) + 0.5 * color.a;
}

float brightness_at(vec2 at)
{
    return brightness(texel_at(u_source, at));
}

// Walks along the edge between two rows. x: the distance to its end; y: how it differs there.
vec2 edge_end(vec2 start, vec2 along, vec2 across, float level, float contrast)
{
    float away = 0.0, change;
    do {
        away += max(1.0, floor(away / 3.0));
        vec2 at = start + along * away;
        change = 0.5 * (brightness_at(at) + brightness_at(at + across)) - level;
    } while (abs(change) < 0.25 * contrast && away < 24.0 && contrast > 0.0);
    return vec2(away, abs(change) < 0.25 * contrast ? 0.0 : change);
}

void main()
{
    vec2 here = gl_FragCoord.xy;
    vec4 color = texel_at(u_source, here);
    float middle = brightness(color);
    const vec3 d = vec3(1.0, -1.0, 0.0);
    vec4 sides = vec4(brightness_at(here + d.yz), brightness_at(here + d.xz),
                      brightness_at(here + d.zy), brightness_at(here + d.zx));
    vec4 corners = vec4(brightness_at(here + d.yy), brightness_at(here + d.xy),
                        brightness_at(here + d.yx), brightness_at(here + d.xx));
    float bend_x = 2.0 * abs(sides.x + sides.y - 2.0 * middle) +
                   abs(corners.x + corners.y - 2.0 * sides.z) + abs(corners.z + corners.w - 2.0 * sides.w);
    float bend_y = 2.0 * abs(sides.z + sides.w - 2.0 * middle) +
                   abs(corners.x + corners.z - 2.0 * sides.x) + abs(corners.y + corners.w - 2.0 * sides.y);
    bool runs_sideways = bend_y >= bend_x;
    vec2 pair = runs_sideways ? sides.zw : sides.xy;
    bool first = abs(pair.x - middle) >= abs(pair.y - middle);
    float other = first ? pair.x : pair.y;
    vec2 along = runs_sideways ? d.xz : d.zx, across = along.yx * (first ? -1.0 : 1.0);

    float contrast = abs(other - middle) < 0.06 ? 0.0 : abs(other - middle);
    float level = 0.5 * (middle + other);
    vec2 back = edge_end(here, -along, across, level, contrast);
    vec2 ahead = edge_end(here, along, across, level, contrast);
    vec2 nearer = back.x < ahead.x ? back : ahead;
    // Only the side whose colour gives way at the nearer end is blended.
    bool gives_way = contrast > 0.0 && nearer.y * (middle - level) < 0.0;
    float blend = gives_way ? max(0.5 - (nearer.x - 0.5) / (back.x + ahead.x - 1.0), 0.125) : 0.0;
    o_color = mix(color, texel_at(u_source, here + across), blend);
}

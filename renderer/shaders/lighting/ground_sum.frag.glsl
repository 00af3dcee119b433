// The share of its light that a point of the ground loses, in four parts by the blur that each needs.
#include "lighting/ground_silhouettes.glsl"
#include "lighting/ground_blurs.glsl"

uniform sampler2D u_source;
uniform vec4 u_weights[GROUND_DIRECTIONS / 4];
uniform vec2 u_top; // a height of 1, in reaches and in texels
layout(location = 0) out vec4 o_parts;

void main()
{
    vec4 beyond = vec4(0.0); // what needs at least each blur
    vec2 top = u_top;
    int tile = 0;
    do {
        vec2 corner = vec2(tile % GROUND_TILES_ACROSS, tile / GROUND_TILES_ACROSS);
        vec2 uv = (corner + gl_FragCoord.xy / float(GRID_SIDE)) / float(GROUND_TILES_ACROSS);
        vec4 texel = textureLod(u_source, uv, 0.0), heights = silhouette_heights(texel);
        // From the zenith, as ground_direction has them.
        vec4 sines2 = (float(4 * tile) + vec4(0.5, 1.5, 2.5, 3.5)) / float(GROUND_DIRECTIONS);
        vec4 secants2 = 1.0 / (1.0 - sines2);
        vec4 sideways = heights * top.x * sqrt(sines2 * secants2);
        vec4 lost = u_weights[tile] * silhouette_opacities(texel) *
                    (1.0 - smoothstep(0.1, 1.0, sideways));
        // Just enough to join the silhouettes of neighbouring directions.
        vec4 blurs = 0.13 * top.y * heights * secants2;
        beyond.x += dot(lost, vec4(1.0));
        for (int i = 1; i < 4; i++)
            beyond[i] += dot(lost, saturate((blurs - BLURS[i - 1]) / (BLURS[i] - BLURS[i - 1])));
    } while (++tile < GROUND_DIRECTIONS / 4);
    o_parts = beyond - vec4(beyond.yzw, 0.0);
}

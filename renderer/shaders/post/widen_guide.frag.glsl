// An anti-aliased edge pixel has some of the nearer surface's colour, so it takes that one's guide.
#include "post/guide_texel.glsl"

layout(location = 0) out uvec2 o_guide;

void main()
{
    o_guide = guide_texel(gl_FragCoord.xy);
    for (int i = 0; i < 9; i++) {
        uvec2 beside = guide_texel(gl_FragCoord.xy + vec2(i % 3 - 1, i / 3 - 1));
        o_guide = uintBitsToFloat(beside.y) < uintBitsToFloat(o_guide.y) ? beside : o_guide;
    }
}

// The depth at each pixel's centre, from a multisampled G-buffer.
#define MULTISAMPLED 1
#include "gbuffer_read.glsl"

void main()
{
    gl_FragDepth = centre_depth(gl_FragCoord.xy);
}

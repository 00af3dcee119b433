// Copies a target's bytes into a buffer.
layout(local_size_x = 64) in;

uniform sampler2D u_source;
layout(std430, binding = 0) writeonly buffer Pixels {
    uint pixels[];
};

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = textureSize(u_source, 0);
    if (at.x < size.x)
        pixels[at.y * size.x + at.x] = packUnorm4x8(texelFetch(u_source, at, 0));
}

// What post effects know of each pixel: its motion in pixels, and its view depth. With the motion
// as half floats it takes eight bytes, since a very large frame keeps it whole.
uniform usampler2D u_guide;

uvec2 guide_pack(vec2 motion, float depth)
{
    motion *= min(1.0, 65000.0 / max(max(abs(motion.x), abs(motion.y)), 1.0));
    return uvec2(packHalf2x16(motion), floatBitsToUint(depth));
}

uvec2 guide_texel(vec2 at)
{
    return texelFetch(u_guide, clamp(ivec2(at), ivec2(0), textureSize(u_guide, 0) - 1), 0).xy;
}

// xy: the motion, z: the depth.
vec3 guide_at(vec2 at)
{
    uvec2 texel = guide_texel(at);
    return vec3(unpackHalf2x16(texel.x), uintBitsToFloat(texel.y));
}

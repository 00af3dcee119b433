// Comes before every shader. Below highp, llvmpipe really computes in 16 bits.
#ifdef MULTISAMPLED
#extension GL_OES_sample_variables : enable
#endif
#if defined(RACING_FRAGMENTS) && defined(GL_EXT_geometry_shader)
#extension GL_EXT_geometry_shader : enable
#define HAS_PRIMITIVE_ID
#endif
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler2DMS;
precision highp usampler2D;
precision highp sampler2DArrayShadow;

const float PI = 3.14159265359;
const float GOLDEN_ANGLE = 2.39996322973;

#define saturate(x) clamp(x, 0.0, 1.0)

float largest(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}

// Like normalize, but a zero vector stays zero.
vec3 unit(vec3 v)
{
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

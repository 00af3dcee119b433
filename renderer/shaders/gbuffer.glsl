// The only code that knows the G-buffer's bytes; protocol/layouts.c has the table of layouts.
#include "color.glsl"
#include "octahedral.glsl"

// The material byte: metallic in 250 steps, so that round numbers are exact, or one of two flags.
const float METALLIC_STEPS = 250.0, MATERIAL_CATCHER = 254.0, MATERIAL_UNLIT = 255.0;

// A normal is up to four bytes: two in target 1, and in a 96-bit layout two more in target 2.
// An even number of steps puts 0 on a step, so that normals along the axes are exact.
#if defined(LAYOUT_SPHERICAL64)
vec4 normal_pack(vec3 n)
{
    n = unit(n);
    float turn = dot(n.xy, n.xy) < 1e-12 ? 0.0 : atan(n.y, n.x) / PI;
    return vec4(round(vec2(turn, n.z) * 127.5 + 127.5), 0.0, 0.0);
}

vec3 normal_unpack(vec4 bytes)
{
    vec2 p = (bytes.xy - 127.5) / 127.5;
    return vec3(vec2(cos(p.x * PI), sin(p.x * PI)) * sqrt(max(1.0 - p.y * p.y, 0.0)), p.y);
}
#elif defined(LAYOUT_XYZ96)
#define WIDE_NORMAL
vec4 normal_pack(vec3 n)
{
    return vec4(round(unit(n) * 127.0) + 127.0, 0.0);
}

vec3 normal_unpack(vec4 bytes)
{
    return unit(round(bytes.xyz) - 127.0);
}
#elif defined(LAYOUT_PRECISE96)
#define WIDE_NORMAL
vec4 normal_pack(vec3 n)
{
    vec2 steps = round(octahedral_encode(n) * 32767.0) + 32767.0;
    vec2 high = floor(steps / 256.0);
    return vec4(high, steps - 256.0 * high);
}

vec3 normal_unpack(vec4 bytes)
{
    return octahedral_decode((256.0 * round(bytes.xy) + round(bytes.zw) - 32767.0) / 32767.0);
}
#else
vec4 normal_pack(vec3 n)
{
    return vec4(round(octahedral_encode(n) * 127.0) + 127.0, 0.0, 0.0);
}

vec3 normal_unpack(vec4 bytes)
{
    return octahedral_decode((round(bytes.xy) - 127.0) * (1.0 / 127.0));
}
#endif

// As an RGBA8 target stores numbers from 0 to 1, and reads them. In llvmpipe, packUnorm4x8 and its
// inverse are slower, and round otherwise.
uint word_of(vec4 texel)
{
    ivec4 bytes = ivec4(roundEven(texel * 255.0));
    return uint(bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24);
}

vec4 texel_of(uint word)
{
    // The min keeps Mesa from regrouping the product with later ones.
    return min(vec4(ivec4(word) >> ivec4(0, 8, 16, 24) & 255) * (1.0 / 255.0), 1.0);
}

// Target 0
struct Paint {
    vec3 color;
    float occlusion;
};

vec4 paint_pack(Paint paint)
{
    return vec4(srgb_encode(paint.color), paint.occlusion);
}

Paint paint_unpack(vec4 target0)
{
    return Paint(srgb_decode(target0.rgb), target0.a);
}

// The emission target: three 9-bit mantissas and one exponent. llvmpipe writes these four bytes
// much faster than half floats.
uint emission_pack(vec3 emission)
{
    emission = min(emission, 65408.0);
    int exponent = max((floatBitsToInt(largest(emission) * (1.0 + 1.0 / 1023.0)) >> 23) - 111, 0);
    uvec3 mantissas = uvec3(emission * intBitsToFloat((151 - exponent) << 23) + 0.5);
    mantissas = min(mantissas, 511u);
    return mantissas.r | mantissas.g << 9 | mantissas.b << 18 | uint(exponent) << 27;
}

vec3 emission_unpack(uint word)
{
    int bits = int(word);
    return vec3(ivec3(bits, bits >> 9, bits >> 18) & 511) *
           intBitsToFloat((((bits >> 27) & 31) + 103) << 23);
}

// Targets 1 and 2: all that the light loop needs.
struct Surface {
    vec3 normal; // of any length before it is packed
    float metallic, roughness;
    float flag; // 0, MATERIAL_CATCHER or MATERIAL_UNLIT
};

void surface_pack(Surface surface, out vec4 target1, out vec4 target2)
{
    vec4 normal = normal_pack(surface.normal) * (1.0 / 255.0);
    float material = max(round(saturate(surface.metallic) * METALLIC_STEPS), surface.flag);
    target1 = vec4(normal.xy, material * (1.0 / 255.0), surface.roughness);
    target2 = vec4(normal.zw, 0.0, 0.0);
}

Surface surface_unpack(vec4 target1, vec4 target2)
{
    float material = round(target1.b * 255.0);
    bool flagged = material > METALLIC_STEPS;
    return Surface(normal_unpack(vec4(target1.xy, target2.xy) * 255.0),
                   flagged ? 0.0 : material / METALLIC_STEPS, target1.a, flagged ? material : 0.0);
}

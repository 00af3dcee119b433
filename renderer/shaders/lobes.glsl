// What glTF's material extensions add at one point, and its bytes in the targets that a G-buffer
// has only while such a material is in view: see plan/lobe_steps.c. Directions are in view space.
#include "octahedral.glsl"

struct Lobes {
    vec3 reflectance; // of the dielectric, head on and before `specular`
    float specular;
    float clearcoat, clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float iridescence, iridescence_ior, iridescence_thickness;
    float anisotropy;
    vec3 anisotropy_direction;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;

    // The G-buffer has these only for their channels.
    float ior;
    vec3 specular_color;
    float transmission, thickness, dispersion, attenuation_distance;
    vec3 attenuation_color;
};

// With these, a material is plain metallic-roughness. They are glTF's defaults.
const Lobes NO_LOBES = Lobes(vec3(0.04), 1.0, 0.0, 0.0, vec3(0.0), vec3(0.0), 0.0, 0.0, 1.3, 400.0,
                             0.0, vec3(0.0), 0.0, vec3(1.0), 1.5, vec3(1.0), 0.0, 0.0, 0.0, 0.0,
                             vec3(1.0));

// What a volume leaves of the light that crosses its thickness, by Beer's law.
vec3 attenuation(Lobes lobes)
{
    float crossings = min(lobes.thickness / max(lobes.attenuation_distance, 1e-30), 1e6);
    return lobes.attenuation_distance > 0.0
               ? pow(max(lobes.attenuation_color, 1e-30), vec3(crossings))
               : vec3(1.0);
}

// Square roots give dark colours the finer steps, and put 0.04 on one.
vec4 tint_pack(vec3 color, float weight)
{
    return vec4(sqrt(saturate(color)), weight);
}

void tint_unpack(vec4 texel, out vec3 color, out float weight)
{
    color = texel.rgb * texel.rgb;
    weight = texel.a;
}

// In three bytes, within 0.06 degrees.
vec3 direction_pack(vec3 direction)
{
    vec2 steps = round(octahedral_encode(direction) * 2047.0) + 2047.0;
    vec2 high = floor(steps / 16.0);
    return vec3(high, dot(steps - 16.0 * high, vec2(16.0, 1.0))) * (1.0 / 255.0);
}

vec3 direction_unpack(vec3 texel)
{
    vec3 bytes = round(texel * 255.0);
    float low = floor(bytes.z / 16.0);
    return octahedral_decode((16.0 * bytes.xy + vec2(low, bytes.z - 16.0 * low) - 2047.0) / 2047.0);
}

// The film's index in hundredths above 1, and its thickness in eighths of a nanometre.
vec4 film_pack(Lobes lobes)
{
    float steps = min(round(lobes.iridescence_thickness * 8.0), 65535.0), high = floor(steps / 256.0);
    return vec4(lobes.iridescence,
                vec3(100.0 * (lobes.iridescence_ior - 1.0), high, steps - 256.0 * high) / 255.0);
}

void film_unpack(vec4 texel, inout Lobes lobes)
{
    vec3 bytes = round(texel.gba * 255.0);
    lobes.iridescence = texel.r;
    lobes.iridescence_ior = 1.0 + 0.01 * bytes.x;
    lobes.iridescence_thickness = 32.0 * bytes.y + 0.125 * bytes.z;
}

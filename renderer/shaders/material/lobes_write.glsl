// The G-buffer's targets for lobes. Each target's define is its location.
#include "lobes.glsl"

#ifdef SPECULAR_TARGET
layout(location = SPECULAR_TARGET) out vec4 o_specular;
#endif
#ifdef CLEARCOAT_TARGET
layout(location = CLEARCOAT_TARGET) out vec4 o_clearcoat;
#endif
#ifdef CLEARCOAT_NORMAL_TARGET
layout(location = CLEARCOAT_NORMAL_TARGET) out vec4 o_clearcoat_normal;
#endif
#ifdef SHEEN_TARGET
layout(location = SHEEN_TARGET) out vec4 o_sheen;
#endif
#ifdef IRIDESCENCE_TARGET
layout(location = IRIDESCENCE_TARGET) out vec4 o_iridescence;
#endif
#ifdef ANISOTROPY_TARGET
layout(location = ANISOTROPY_TARGET) out vec4 o_anisotropy;
#endif
#ifdef DIFFUSE_TRANSMISSION_TARGET
layout(location = DIFFUSE_TRANSMISSION_TARGET) out vec4 o_diffuse_transmission;
#endif
#ifdef OPTICS_TARGET
layout(location = OPTICS_TARGET) out vec4 o_optics;
#endif
#ifdef TRANSMISSION_TARGET
layout(location = TRANSMISSION_TARGET) out vec4 o_transmission;
#endif
#ifdef VOLUME_TARGET
layout(location = VOLUME_TARGET) out vec4 o_volume;
#endif

void write_lobes(Lobes lobes)
{
#ifdef SPECULAR_TARGET
    o_specular = tint_pack(lobes.reflectance, lobes.specular);
#endif
#ifdef CLEARCOAT_TARGET
    o_clearcoat = vec4(lobes.clearcoat, lobes.clearcoat_roughness, 0.0, 0.0);
#endif
#ifdef CLEARCOAT_NORMAL_TARGET
    o_clearcoat_normal = vec4(direction_pack(lobes.clearcoat_normal), 0.0);
#endif
#ifdef SHEEN_TARGET
    o_sheen = tint_pack(lobes.sheen_color, lobes.sheen_roughness);
#endif
#ifdef IRIDESCENCE_TARGET
    o_iridescence = film_pack(lobes);
#endif
#ifdef ANISOTROPY_TARGET
    o_anisotropy = vec4(direction_pack(lobes.anisotropy_direction), lobes.anisotropy);
#endif
#ifdef DIFFUSE_TRANSMISSION_TARGET
    o_diffuse_transmission = tint_pack(lobes.diffuse_transmission_color, lobes.diffuse_transmission);
#endif
#ifdef OPTICS_TARGET
    o_optics = vec4(lobes.specular_color, lobes.ior);
#endif
#ifdef TRANSMISSION_TARGET
    o_transmission = vec4(lobes.transmission, lobes.thickness, lobes.dispersion, 0.0);
#endif
#ifdef VOLUME_TARGET
    o_volume = vec4(lobes.attenuation_color, lobes.attenuation_distance);
#endif
}

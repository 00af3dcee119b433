/* What glTF's material extensions add to the BRDF. A frame pays only for those in view. */
#pragma once

/* X(name, shader define). `specular` is any ior, specular or specular_color but the default. */
#define LOBES(X)                                  \
    X(specular, SPECULAR)                         \
    X(transmission, TRANSMISSION)                 \
    X(volume, VOLUME)                             \
    X(diffuse_transmission, DIFFUSE_TRANSMISSION) \
    X(clearcoat, CLEARCOAT)                       \
    X(sheen, SHEEN)                               \
    X(iridescence, IRIDESCENCE)                   \
    X(anisotropy, ANISOTROPY)

#define AS_LOBE_NUMBER(name, define) LOBE_NUMBER_##define,
enum { LOBES(AS_LOBE_NUMBER) LOBE_COUNT };

/* Bits. */
#define AS_LOBE_BIT(name, define) LOBE_##define = 1 << LOBE_NUMBER_##define,
enum lobe { LOBES(AS_LOBE_BIT) };

#define AS_LOBE_NAME(name, define) #name,
static inline const char *lobe_name(enum lobe lobe)
{
    static const char *const names[] = {LOBES(AS_LOBE_NAME)};
    return names[__builtin_ctz(lobe)];
}

/* Interpolation between key frames: glTF 2.0, appendix C. */
#pragma once

#include <stddef.h>

enum track_path { PATH_TRANSLATION, PATH_ROTATION, PATH_SCALE, PATH_WEIGHTS };
enum interpolation { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC };

/* The key frames of one property of one node. */
struct track {
    size_t node;
    enum track_path path;
    enum interpolation interpolation;
    size_t key_count, components; /* both above 0 */
    const float *times;           /* never decreasing */
    const float *values;          /* a cubic key has three: in-tangent, value, out-tangent */
};

/* Writes the track's `components` numbers at `time`, which is held within its keys. */
void track_sample(const struct track *track, double time, double *value);

/* Makes a quaternion's length 1; a zero one becomes the identity. */
void quaternion_normalize(double quaternion[4]);

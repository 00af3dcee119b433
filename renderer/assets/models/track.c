#include "renderer/assets/models/track.h"

#include "base/linalg.h"

void quaternion_normalize(double quaternion[4])
{
    double length = hypot(vec3_length(VEC3_OF(quaternion)), quaternion[3]);
    for (int i = 0; i < 4; i++)
        quaternion[i] = length > 0 ? quaternion[i] / length : i == 3;
}

/* The last key that is not after `time`, or else the first. */
static size_t find_key(const struct track *track, double time)
{
    size_t low = 0, high = track->key_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        /* In the keys' own precision, so that asking for 0.1 s reaches the key at 0.1 s. */
        if (track->times[middle] <= (float)time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void slerp(const float *from, const float *to, double t, double *value)
{
    double a[4] = {from[0], from[1], from[2], from[3]}, b[4] = {to[0], to[1], to[2], to[3]};
    quaternion_normalize(a);
    quaternion_normalize(b);
    double cosine = vec3_dot(VEC3_OF(a), VEC3_OF(b)) + a[3] * b[3];
    double angle = acos(fmin(fabs(cosine), 1));
    double weight_a = angle > 1e-6 ? sin((1 - t) * angle) : 1 - t;
    double weight_b = copysign(angle > 1e-6 ? sin(t * angle) : t, cosine);
    for (int i = 0; i < 4; i++)
        value[i] = weight_a * a[i] + weight_b * b[i];
}

/* `from` points at a key's value, which its out-tangent and the next key follow. */
static void hermite(const float *from, size_t components, double t, double duration, double *value)
{
    const float *leaving = from + components, *arriving = leaving + components;
    const float *to = arriving + components;
    double t2 = t * t, t3 = t2 * t;
    for (size_t i = 0; i < components; i++)
        value[i] = (2 * t3 - 3 * t2 + 1) * from[i] + (3 * t2 - 2 * t3) * to[i] +
                   duration * ((t3 - 2 * t2 + t) * leaving[i] + (t3 - t2) * arriving[i]);
}

void track_sample(const struct track *track, double time, double *value)
{
    size_t key = find_key(track, time), components = track->components;
    bool cubic = track->interpolation == INTERPOLATION_CUBIC;
    const float *from = track->values + components * (cubic ? 3 * key + 1 : key);
    if (track->interpolation == INTERPOLATION_STEP || key + 1 == track->key_count ||
        time <= track->times[key]) {
        for (size_t i = 0; i < components; i++)
            value[i] = from[i];
    } else {
        double duration = (double)track->times[key + 1] - track->times[key];
        double t = (time - track->times[key]) / duration;
        if (cubic)
            hermite(from, components, t, duration, value);
        else if (track->path == PATH_ROTATION)
            slerp(from, from + components, t, value);
        else
            for (size_t i = 0; i < components; i++)
                value[i] = (1 - t) * from[i] + t * from[components + i];
    }
    if (track->path == PATH_ROTATION)
        quaternion_normalize(value);
}

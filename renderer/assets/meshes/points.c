#include "renderer/assets/meshes/points.h"

#include "base/memory.h"
#include "base/simd.h"

struct point_list points_thinned(struct point_list points)
{
    enum { TABLE_BITS = 12, POINT_BYTES = 3 * sizeof(float) };
    uint32_t latest[1 << TABLE_BITS] = {0}; /* the place of the last point with each hash */
    float *kept = memory_resize(NULL, points.count, POINT_BYTES);
    size_t count = 0;
    for (size_t i = 0; i < points.count; i++) {
        uint32_t bits[3];
        memcpy(bits, points.positions + 3 * i, sizeof bits);
        uint32_t hash = bits[0] * 0x9e3779b1 + bits[1] * 0x85ebca77 + bits[2] * 0xc2b2ae3d;
        uint32_t *place = &latest[hash >> (32 - TABLE_BITS)];
        const void *earlier = kept + 3 * (size_t)*place;
        if (count && memcmp(earlier, bits, sizeof bits) == 0)
            continue;
        *place = (uint32_t)count;
        memcpy(kept + 3 * count++, bits, sizeof bits);
    }
    return (struct point_list){memory_resize(kept, count, POINT_BYTES), count};
}

/* A lane for each axis. */
VECTORIZED static void measure(struct point_list points, const f64x4 columns[4], double least[4],
                               double most[4])
{
    double low[4], high[4];
    memcpy(low, least, sizeof low);
    memcpy(high, most, sizeof high);
    for (const float *at = points.positions; at < points.positions + 3 * points.count; at += 3) {
        f64x4 moved = columns[0] * (double)at[0] + columns[1] * (double)at[1] +
                      columns[2] * (double)at[2] + columns[3];
        double lanes[4];
        memcpy(lanes, &moved, sizeof lanes);
        for (int i = 0; i < 4; i++)
            low[i] = low[i] < lanes[i] ? low[i] : lanes[i];
        for (int i = 0; i < 4; i++)
            high[i] = high[i] > lanes[i] ? high[i] : lanes[i];
    }
    memcpy(least, low, sizeof low);
    memcpy(most, high, sizeof high);
}

struct box points_bounds_under(struct point_list points, const struct mat4 *matrix)
{
    f64x4 columns[4];
    double least[4], most[4];
    for (int i = 0; i < 4; i++) {
        columns[i] = (f64x4){matrix->m[0][i], matrix->m[1][i], matrix->m[2][i], 0};
        least[i] = INFINITY;
        most[i] = -INFINITY;
    }
    measure(points, columns, least, most);
    return (struct box){VEC3_OF(least), VEC3_OF(most)};
}

#include "renderer/plan/cull_depth.h"

#include "base/memory.h"
#include "base/simd.h"

#include <stdlib.h>

/* Three edge functions, positive inside the grown triangle, and its greatest nearness. */
struct traced {
    f32x4 start, per_column, per_row; /* from the sample in the first pixel of `pixels` */
    f32x4 doubt;                      /* less this, they are those of the shrunk one */
    struct rect pixels;
    uint64_t *word, bit;
};

struct strip {
    struct rect pixels;
    f32x4 least, most; /* what each side of a rectangle within it can be */
    float sample_x, sample_y;
    float *nearness;
    size_t stride;
    struct traced *seen; /* when they were drawn: later ones may hide them */
    size_t seen_count, seen_capacity;
};

/* How many of the whole numbers from `low` up to `high` lie before `at`, plus `low`. */
VECTOR_INLINE int first_after(float at, int low, int high)
{
    at += 1;
    at = at > (float)low ? at : (float)low;
    return (int)(at < (float)high ? at : (float)high);
}

/* Left, top, right and bottom. The corners are in the first three lanes. */
VECTOR_INLINE i32x4 pixels_around(f32x4 x, f32x4 y, float margin, const struct strip *strip)
{
    const f32x4 signs = {1, 1, -1, -1};
    f32x4 first = __builtin_shufflevector(x, y, 0, 4, 0, 4) * signs;
    f32x4 second = __builtin_shufflevector(x, y, 1, 5, 1, 5) * signs;
    f32x4 third = __builtin_shufflevector(x, y, 2, 6, 2, 6) * signs;
    f32x4 sides = (f32x4_min(f32x4_min(first, second), third) - margin) * signs + 1;
    return __builtin_convertvector(f32x4_min(f32x4_max(sides, strip->least), strip->most), i32x4);
}

/* Of a long, slanting triangle, a strip holds only a short piece. */
VECTOR_INLINE void narrow_columns(struct traced *traced)
{
    struct rect *pixels = &traced->pixels;
    int width = pixels->right - pixels->left, left = 0, right = width;
    for (int i = 0; i < 3; i++) {
        float rise = traced->per_row[i] * (float)(pixels->bottom - pixels->top - 1);
        float best = traced->start[i] + (rise > 0 ? rise : 0), slope = traced->per_column[i];
        if (slope > 0)
            left = first_after(-best / slope - 1, left, right);
        else if (slope < 0)
            right = first_after(-best / slope + 1, left, right);
    }
    traced->start += traced->per_column * (float)left;
    pixels->right = pixels->left + right;
    pixels->left += left;
}

VECTOR_INLINE f32x4 with_last(f32x4 lanes, float last)
{
    return __builtin_shufflevector(lanes, (f32x4){last, last, last, last}, 0, 1, 2, 7);
}

/* False if it can cover no sample of the strip. */
VECTOR_INLINE bool trace(struct traced *traced, const struct screen_triangle *triangle,
                         const struct strip *strip)
{
    f32x4 x = {triangle->x[0], triangle->x[1], triangle->x[2], triangle->x[0]};
    f32x4 y = {triangle->y[0], triangle->y[1], triangle->y[2], triangle->y[0]};
    x -= strip->sample_x;
    y -= strip->sample_y;
    i32x4 sides = pixels_around(x, y, triangle->margin, strip);
    traced->pixels = (struct rect){sides[0], sides[1], sides[2], sides[3]};
    if (rect_is_empty(traced->pixels))
        return false;
    /* In double precision, because a needle with the wrong sign would be inside out. */
    double area = ((double)x[1] - x[0]) * ((double)y[2] - y[0]) -
                  ((double)x[2] - x[0]) * ((double)y[1] - y[0]);
    float sign = copysignf(1, (float)area);
    f32x4 per_column = sign * (y - __builtin_shufflevector(y, y, 1, 2, 0, 3));
    f32x4 per_row = sign * (__builtin_shufflevector(x, x, 1, 2, 0, 3) - x);
    f32x4 growth = triangle->margin * (f32x4_abs(per_column) + f32x4_abs(per_row));
    traced->per_column = with_last(per_column, triangle->per_column);
    traced->per_row = with_last(per_row, triangle->per_row);
    traced->doubt = with_last(2 * growth, triangle->doubt);
    traced->start = traced->per_column * ((float)sides[0] - x) +
                    traced->per_row * ((float)sides[1] - y) + with_last(growth, triangle->nearness);
    if (sides[2] - sides[0] > 24)
        narrow_columns(traced);
    return true;
}

/* Whether it may be seen at any sample, going by what the strip holds so far. Sign bits stand for
 * comparisons: a lane is set where the sample is missed. */
VECTOR_INLINE bool scan(const struct traced *traced, const struct strip *strip, bool draws)
{
    struct rect pixels = traced->pixels;
    f32x4 per_row = traced->per_row, doubt = traced->doubt;
    size_t stride = strip->stride;
    i32x8 always_missed = ~(i32x8){0};
    for (int left = pixels.left; left < pixels.right; left += 8) {
        const i32x8 lanes = {0, 1, 2, 3, 4, 5, 6, 7};
        i32x8 beyond = pixels.right - 1 - left - lanes;
        f32x8 column = __builtin_convertvector(left - pixels.left + lanes, f32x8);
        f32x8 top0 = traced->start[0] + traced->per_column[0] * column;
        f32x8 top1 = traced->start[1] + traced->per_column[1] * column;
        f32x8 top2 = traced->start[2] + traced->per_column[2] * column;
        f32x8 top3 = traced->start[3] + traced->per_column[3] * column;
        float *place = strip->nearness + (size_t)(pixels.top - strip->pixels.top) * stride +
                       (left - strip->pixels.left);
        f32x8 row = {0};
        for (int y = pixels.top; y < pixels.bottom; y++, place += stride, row += 1) {
            f32x8 edge0 = top0 + per_row[0] * row, edge1 = top1 + per_row[1] * row;
            f32x8 edge2 = top2 + per_row[2] * row, nearness = top3 + per_row[3] * row, held;
            memcpy(&held, place, sizeof held);
            always_missed &=
                (i32x8)edge0 | (i32x8)edge1 | (i32x8)edge2 | (i32x8)(nearness - held) | beyond;
            if (!draws)
                continue;
            nearness -= doubt[3];
            i32x8 unsure = ((i32x8)(edge0 - doubt[0]) | (i32x8)(edge1 - doubt[1]) |
                            (i32x8)(edge2 - doubt[2]) | (i32x8)(nearness - held)) >>
                           31;
            held = (f32x8)(((i32x8)held & unsure) | ((i32x8)nearness & ~unsure));
            memcpy(place, &held, sizeof held);
        }
        if (!draws && I32X8_OR_LANES(~always_missed) < 0)
            return true;
    }
    return draws && I32X8_OR_LANES(~always_missed) < 0;
}

static bool is_kept(const struct traced *traced)
{
    return __atomic_load_n(traced->word, __ATOMIC_RELAXED) & traced->bit;
}

VECTORIZED static void draw_batch(struct strip *strip, const struct triangle_batch *batch)
{
    strip->seen = memory_reserve(strip->seen, &strip->seen_capacity,
                                 strip->seen_count + batch->triangle_count, sizeof *strip->seen);
    uint16_t places[BATCH_TRIANGLES];
    size_t count = 0;
    for (size_t i = 0; i < batch->triangle_count; i++) {
        places[count] = (uint16_t)i;
        count += (batch->spans[i].top < strip->pixels.bottom) &
                 (batch->spans[i].bottom > strip->pixels.top);
    }
    for (size_t i = 0; i < count; i++) {
        const struct screen_triangle *triangle = &batch->triangles[places[i]];
        struct traced *traced = &strip->seen[strip->seen_count];
        traced->word = &batch->kept[triangle->number / CLUSTER_TRIANGLES];
        traced->bit = (uint64_t)1 << triangle->number % CLUSTER_TRIANGLES;
        if (trace(traced, triangle, strip))
            strip->seen_count += scan(traced, strip, true);
    }
}

VECTORIZED static void keep_those_still_seen(const struct strip *strip)
{
    for (const struct traced *traced = strip->seen; traced < strip->seen + strip->seen_count;
         traced++)
        if (!is_kept(traced) && scan(traced, strip, false))
            __atomic_fetch_or(traced->word, traced->bit, __ATOMIC_RELAXED);
}

VECTORIZED static void clear(const struct strip *strip)
{
    const f32x8 farthest = F32X8_OF(-NEAREST);
    for (size_t i = 0; i < strip->stride * STRIP_ROWS; i += 8)
        memcpy(strip->nearness + i, &farthest, sizeof farthest);
}

void strip_keep_visible(int top, const struct view *view, const struct sample_pattern *samples,
                        const struct triangle_batch *batches, size_t batch_count)
{
    struct rect rows = {0, top, view->width, top + STRIP_ROWS};
    struct strip strip = {0};
    for (size_t i = 0; i < batch_count; i++) {
        struct rect part = rect_intersection(batches[i].rect, rows);
        if (!rect_is_empty(part))
            strip.pixels = rect_union(strip.pixels, part);
    }
    if (rect_is_empty(strip.pixels))
        return;
    struct rect pixels = strip.pixels;
    strip.least =
        __builtin_convertvector((i32x4){pixels.left, pixels.top, pixels.left, pixels.top}, f32x4);
    strip.most = __builtin_convertvector(
        (i32x4){pixels.right, pixels.bottom, pixels.right, pixels.bottom}, f32x4);
    strip.stride = (size_t)(strip.pixels.right - strip.pixels.left + 15) / 8 * 8;
    strip.nearness = memory_resize(NULL, strip.stride * STRIP_ROWS, sizeof(float));
    for (int sample = 0; sample < samples->count; sample++) {
        strip.sample_x = samples->x[sample];
        strip.sample_y = samples->y[sample];
        strip.seen_count = 0;
        clear(&strip);
        for (size_t i = 0; i < batch_count; i++)
            if (!rect_is_empty(rect_intersection(batches[i].rect, rows)))
                draw_batch(&strip, &batches[i]);
        keep_those_still_seen(&strip);
    }
    free(strip.nearness);
    free(strip.seen);
}

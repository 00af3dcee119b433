#include "clients/deferctl/test/compare.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEIGHBOUR_RADIUS = 1, /* how far an edge may shift */
    PATCH_RADIUS = 3,     /* wider than what texture filters smear */
    AREA_RADIUS = 10,     /* wider than a texel at a grazing angle */
    CLUSTER_RADIUS = 2,
    SMALLEST_CLUSTER = 4, /* fewer are specks: a highlight, or a triangle below a pixel's size */
};

/* How much more contrast a sharper filter may bring out, as a share of the softer one's. */
#define SHARPENING 1.0F
/* The mean distance, as a share of the contrast, at which two patches hold different patterns. */
#define OTHER_PATTERN 0.3F
/* From here on, the pixels of an area have shifted together. */
#define ONE_SIDED 0.9F
/* Beyond this share of the image, specks are noise that a person would see. */
#define MOST_SPECKS 0.001
/* Beyond this share of the image, changed pixels are more than seams between mipmaps explain. */
#define MOST_SEAMS 0.002

/* An edge that moves by a whole pixel shifts a patch's mean by a seventh of its contrast. */
const struct sensitivity color_sensitivity = {.rounding = 2.5F / 255, .edge = 0.11F};

struct plane plane_create(int width, int height, int components)
{
    return (struct plane){width, height, components,
                          memory_zeroed((size_t)width * height, components * sizeof(float))};
}

static void premultiplied_pixel(const struct picture *picture, size_t pixel, float rgba[4])
{
    int count = picture->components;
    float scale = picture->sample_bytes == 2 ? 1.0F / UINT16_MAX : 1.0F / UINT8_MAX;
    size_t first = pixel * count;
    rgba[3] = count % 2 ? 1 : scale * (float)picture_sample(picture, first + count - 1);
    for (int c = 0; c < 3; c++)
        rgba[c] = rgba[3] * scale * (float)picture_sample(picture, first + (count > 2 ? c : 0));
}

struct plane plane_of_colors(const struct picture *picture)
{
    struct plane plane = plane_create(picture->width, picture->height, 4);
    for (size_t i = 0; i < (size_t)plane.width * plane.height; i++)
        premultiplied_pixel(picture, i, &plane.values[4 * i]);
    return plane;
}

void plane_release(struct plane *plane)
{
    free(plane->values);
    *plane = (struct plane){0};
}

/* A square around a pixel, cut to the image. The ends are exclusive. */
struct window {
    int left, right, top, bottom;
};

static struct window window_at(int x, int y, int radius, int width, int height)
{
    return (struct window){x > radius ? x - radius : 0, x + radius < width ? x + radius + 1 : width,
                           y > radius ? y - radius : 0,
                           y + radius < height ? y + radius + 1 : height};
}

static float value_at(const struct plane *plane, int x, int y, int component)
{
    return plane->values[((size_t)y * plane->width + x) * plane->components + component];
}

/* One component of both planes within a window. */
struct summary {
    float low[2], high[2];
    float mean_shift, mean_distance;
    float one_sidedness; /* 1 if every pixel is higher in the same plane, 0 if half are in each */
};

static struct summary summarise(const struct plane *a, const struct plane *b, int x, int y,
                                int component, int radius)
{
    struct window window = window_at(x, y, radius, a->width, a->height);
    struct summary summary = {.low = {INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY}};
    int balance = 0;
    for (int v = window.top; v < window.bottom; v++) {
        for (int u = window.left; u < window.right; u++) {
            float pair[2] = {value_at(a, u, v, component), value_at(b, u, v, component)};
            for (int i = 0; i < 2; i++) {
                summary.low[i] = pair[i] < summary.low[i] ? pair[i] : summary.low[i];
                summary.high[i] = pair[i] > summary.high[i] ? pair[i] : summary.high[i];
            }
            summary.mean_shift += pair[0] - pair[1];
            summary.mean_distance += fabsf(pair[0] - pair[1]);
            balance += (pair[0] > pair[1]) - (pair[0] < pair[1]);
        }
    }
    int count = (window.right - window.left) * (window.bottom - window.top);
    summary.mean_shift /= (float)count;
    summary.mean_distance /= (float)count;
    summary.one_sidedness = (float)abs(balance) / (float)count;
    return summary;
}

/* Whether one image has a value here that no blend of the other's neighbours comes near. */
static bool has_new_value(const struct plane *a, const struct plane *b, int x, int y, int component,
                          float rounding)
{
    struct summary near = summarise(a, b, x, y, component, NEIGHBOUR_RADIUS);
    for (int other = 0; other < 2; other++) {
        float value = value_at(other ? a : b, x, y, component);
        float slack = 2 * rounding + SHARPENING * (near.high[other] - near.low[other]);
        if (value < near.low[other] - slack || value > near.high[other] + slack)
            return true;
    }
    return false;
}

/* Filtering moves values between neighbours, but keeps a patch's mean and its pattern. */
static bool patch_changed(const struct plane *a, const struct plane *b, int x, int y, int component,
                          const struct sensitivity *sensitivity)
{
    struct summary patch = summarise(a, b, x, y, component, PATCH_RADIUS);
    float contrast = fmaxf(patch.high[0] - patch.low[0], patch.high[1] - patch.low[1]);
    /* Nor does it raise a whole area, so contrast is no excuse for a shift that all of it shares.
     */
    if (fabsf(patch.mean_shift) > sensitivity->rounding && patch.one_sidedness > ONE_SIDED &&
        summarise(a, b, x, y, component, AREA_RADIUS).one_sidedness > ONE_SIDED)
        return true;
    return fabsf(patch.mean_shift) > sensitivity->rounding + sensitivity->edge * contrast ||
           patch.mean_distance > sensitivity->rounding + OTHER_PATTERN * contrast;
}

static bool is_nearby(const struct plane *plane, int x, int y, float value)
{
    struct window window = window_at(x, y, NEIGHBOUR_RADIUS, plane->width, plane->height);
    for (int v = window.top; v < window.bottom; v++)
        for (int u = window.left; u < window.right; u++)
            if (value_at(plane, u, v, 0) == value)
                return true;
    return false;
}

static enum pixel_verdict judge(const struct plane *a, const struct plane *b, int x, int y,
                                const struct sensitivity *sensitivity)
{
    enum pixel_verdict verdict = PIXEL_SAME;
    for (int c = 0; c < a->components; c++) {
        float in_a = value_at(a, x, y, c), in_b = value_at(b, x, y, c);
        if (fabsf(in_a - in_b) <= sensitivity->rounding)
            continue;
        if (sensitivity->names ? !is_nearby(b, x, y, in_a) || !is_nearby(a, x, y, in_b)
                               : has_new_value(a, b, x, y, c, sensitivity->rounding) ||
                                     patch_changed(a, b, x, y, c, sensitivity))
            return PIXEL_CHANGED;
        verdict = PIXEL_FORGIVEN;
    }
    return verdict;
}

struct tally {
    int of[PIXEL_CHANGED + 1];
};

static struct tally tally_around(const struct difference *difference, int x, int y, int radius)
{
    struct window window = window_at(x, y, radius, difference->width, difference->height);
    struct tally tally = {0};
    for (int v = window.top; v < window.bottom; v++)
        for (int u = window.left; u < window.right; u++)
            tally.of[difference->verdicts[(size_t)v * difference->width + u]]++;
    return tally;
}

/* Drivers step from one mipmap to the next in slightly different places. In the strip between, the
 * texture has another grain, and a few of its features come or go. So a seam is mostly forgiven
 * pixels, has equal pixels beside it, and differs by no more than the texture varies. */
static bool is_on_seam(const struct difference *difference, const struct plane *a,
                       const struct plane *b, int x, int y, float rounding)
{
    struct tally tally = tally_around(difference, x, y, AREA_RADIUS);
    int forgiven = tally.of[PIXEL_FORGIVEN], changed = tally.of[PIXEL_CHANGED];
    if (forgiven < changed || 2 * tally.of[PIXEL_SAME] < forgiven + changed)
        return false;
    float step = 0, contrast = 0;
    for (int c = 0; c < a->components; c++) {
        struct summary near = summarise(a, b, x, y, c, AREA_RADIUS);
        step = fmaxf(step, fabsf(value_at(a, x, y, c) - value_at(b, x, y, c)));
        contrast = fmaxf(contrast, fminf(near.high[0] - near.low[0], near.high[1] - near.low[1]));
    }
    return step <= rounding + contrast;
}

/* All at once, so that no pixel's verdict depends on the order in which they were looked at. */
static void forgive(struct difference *difference, const size_t *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        difference->verdicts[pixels[i]] = PIXEL_FORGIVEN;
    difference->changed -= count;
}

static void forgive_seams(struct difference *difference, const struct plane *a,
                          const struct plane *b, float rounding)
{
    size_t width = (size_t)difference->width, pixels = width * difference->height;
    if ((double)difference->changed > MOST_SEAMS * (double)pixels)
        return;
    size_t *seams = memory_zeroed(difference->changed + 1, sizeof *seams), count = 0;
    for (size_t i = 0; i < pixels; i++)
        if (difference->verdicts[i] == PIXEL_CHANGED &&
            is_on_seam(difference, a, b, (int)(i % width), (int)(i / width), rounding))
            seams[count++] = i;
    forgive(difference, seams, count);
    free(seams);
}

static void forgive_specks(struct difference *difference)
{
    size_t width = (size_t)difference->width, pixels = width * difference->height;
    size_t most = (size_t)(MOST_SPECKS * (double)pixels), count = 0, conspicuous = 0;
    size_t *specks = NULL, capacity = 0;
    for (size_t i = 0; i < pixels && conspicuous <= most; i++) {
        if (difference->verdicts[i] != PIXEL_CHANGED)
            continue;
        struct tally near =
            tally_around(difference, (int)(i % width), (int)(i / width), CLUSTER_RADIUS);
        if (near.of[PIXEL_CHANGED] >= SMALLEST_CLUSTER)
            continue;
        specks = memory_reserve(specks, &capacity, count + 1, sizeof *specks);
        specks[count++] = i;
        /* Where a texture has another grain all around, a speck is only the peak of that. */
        conspicuous += near.of[PIXEL_SAME] >= near.of[PIXEL_FORGIVEN];
    }
    if (conspicuous <= most)
        forgive(difference, specks, count);
    free(specks);
}

struct difference compare_planes(const struct plane *a, const struct plane *b,
                                 const struct sensitivity *sensitivity)
{
    struct difference difference = {a->width, a->height, memory_zeroed(a->height, a->width), 0};
    uint8_t *verdict = difference.verdicts;
    for (int y = 0; y < a->height; y++) {
        for (int x = 0; x < a->width; x++, verdict++) {
            *verdict = judge(a, b, x, y, sensitivity);
            difference.changed += *verdict == PIXEL_CHANGED;
        }
    }
    forgive_specks(&difference);
    if (sensitivity->seams)
        forgive_seams(&difference, a, b, sensitivity->rounding);
    return difference;
}

bool difference_exceeds(const struct difference *difference, double tolerance)
{
    return (double)difference->changed > tolerance * difference->width * difference->height;
}

struct picture difference_draw(const struct difference *difference, const struct picture *backdrop)
{
    static const uint8_t marks[][3] = {
        [PIXEL_FORGIVEN] = {255, 205, 60}, [PIXEL_CHANGED] = {255, 0, 0}};
    struct picture drawn = picture_create(difference->width, difference->height, 3, 1);
    for (size_t i = 0; i < (size_t)drawn.width * drawn.height; i++) {
        float rgba[4];
        premultiplied_pixel(backdrop, i, rgba);
        float on_white = (rgba[0] + rgba[1] + rgba[2]) / 3 + 1 - rgba[3];
        if (difference->verdicts[i] == PIXEL_SAME)
            memset(drawn.data + 3 * i, (int)(170 + 85 * on_white), 3);
        else
            memcpy(drawn.data + 3 * i, marks[difference->verdicts[i]], 3);
    }
    return drawn;
}

void difference_release(struct difference *difference)
{
    free(difference->verdicts);
    *difference = (struct difference){0};
}

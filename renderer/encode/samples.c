#include "renderer/encode/samples.h"

#include "base/linalg.h"
#include "base/simd.h"
#include "base/srgb.h"

#include <float.h>

/* The darkest surface of a ranged picture, which still stands out from the black background. */
static const double dimmest = 40 / 255.0;

static enum format_content content_of(const struct encode_request *request)
{
    return format_rows[request->output.format].content;
}

struct sample_layout samples_layout(const struct encode_request *request)
{
    enum channel channel = request->output.channel;
    enum raster_type raster = channel_raster_type(channel);
    if (channel_rows[channel].source == SOURCE_PICTURE && !request->keep_alpha)
        return (struct sample_layout){3, 1};
    if (raster == RASTER_BYTES || content_of(request) == CONTENT_VALUES)
        return (struct sample_layout){channel_components(channel),
                                      channel_component_bytes(channel)};
    if (content_of(request) == CONTENT_WHOLE16)
        return (struct sample_layout){1, 2};
    return (struct sample_layout){raster == RASTER_SCALAR ? 1 : 3, 1};
}

size_t samples_row_bytes(const struct encode_request *request)
{
    struct sample_layout layout = samples_layout(request);
    return (size_t)request->width * layout.components * layout.bytes;
}

const void *samples_source_row(const struct encode_request *request, int row)
{
    size_t pixel_bytes = raster_pixel_bytes(channel_raster_type(request->output.channel));
    return (const uint8_t *)request->pixels + (size_t)row * request->width * pixel_bytes;
}

bool samples_are_bytes(const struct encode_request *request)
{
    const struct job_output *output = &request->output;
    return channel_raster_type(output->channel) == RASTER_BYTES && !output->range.given &&
           !output->component.given;
}

bool samples_have_alpha(const struct encode_request *request)
{
    return channel_rows[request->output.channel].source == SOURCE_PICTURE && request->keep_alpha;
}

/* Ranging */

bool samples_need_span(const struct encode_request *request)
{
    enum channel_look look = channel_rows[request->output.channel].look;
    return content_of(request) == CONTENT_PICTURE && !request->output.range.given &&
           (look == LOOK_LOW_BRIGHT || look == LOOK_HIGH_BRIGHT || look == LOOK_RAMP ||
            look == LOOK_MOTION);
}

static void span_include(struct value_span *span, int component, float value)
{
    if (value < span->low[component] && value >= -FLT_MAX)
        span->low[component] = value;
    if (value > span->high[component] && value <= FLT_MAX)
        span->high[component] = value;
}

struct value_span samples_measure(const struct encode_request *request, int first_row, int rows)
{
    struct value_span span = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    enum raster_type raster = channel_raster_type(request->output.channel);
    const void *source = samples_source_row(request, first_row);
    const float *numbers = source;
    size_t count = (size_t)rows * request->width;
    for (size_t i = 0; i < count; i++) {
        if (raster == RASTER_WHOLE)
            span_include(&span, 0, ((const uint16_t *)source)[2 * i]);
        else if (raster == RASTER_SCALAR && numbers[i] != 0)
            span_include(&span, 0, numbers[i]);
        else if (raster == RASTER_VECTOR && numbers[4 * i + 3] != 0)
            for (int c = 0; c < 3; c++)
                span_include(&span, c, numbers[4 * i + c]);
    }
    return span;
}

struct value_span value_span_union(struct value_span a, struct value_span b)
{
    for (int c = 0; c < 3; c++) {
        span_include(&a, c, b.low[c]);
        span_include(&a, c, b.high[c]);
    }
    return a;
}

/* A position's axes share one gain, and a span no wider than rounding counts as flat: otherwise a
 * floor's height or a wall's depth would come out as noise. */
static struct levels levels_of_span(struct value_span span, bool low_is_bright)
{
    struct levels levels = {.lift = 1};
    double width = 0, magnitude = 0;
    for (int c = 0; c < 3 && span.low[c] <= span.high[c]; c++) {
        levels.origin[c] = low_is_bright ? span.high[c] : span.low[c];
        width = fmax(width, (double)span.high[c] - span.low[c]);
        magnitude = fmax(magnitude, fmaxf(fabsf(span.low[c]), fabsf(span.high[c])));
    }
    if (width > 16 * FLT_EPSILON * magnitude) {
        levels.lift = dimmest;
        levels.gain = (1 - dimmest) / (low_is_bright ? -width : width);
    }
    return levels;
}

struct levels samples_levels(const struct encode_request *request, struct value_span span)
{
    enum channel_look look = channel_rows[request->output.channel].look;
    double black = look == LOOK_DIRECTION ? -1 : 0, white = 1;
    if (request->output.range.given) {
        black = request->output.range.value[0];
        white = request->output.range.value[1];
    } else if (look == LOOK_RAMP) {
        white = fmaxf(span.high[0], 1);
    } else if (look == LOOK_MOTION) {
        white = fmax(1e-3,
                     hypotf(fmaxf(-span.low[0], span.high[0]), fmaxf(-span.low[1], span.high[1])));
    } else if (samples_need_span(request)) {
        return levels_of_span(span, look == LOOK_LOW_BRIGHT);
    }
    return (struct levels){.origin = {black, black, black}, .gain = 1 / (white - black)};
}

/* Pictures for people */

/* clamp() also turns NaN into its lower bound. */
static double level_of(struct levels levels, int component, double value)
{
    return clamp((value - levels.origin[component]) * levels.gain + levels.lift, levels.lift, 1);
}

static uint8_t byte_of(double level)
{
    return (uint8_t)(level * 255 + 0.5);
}

static void show_scalars(const float *in, int width, struct levels levels, bool zero_is_a_value,
                         uint8_t *out)
{
    for (int x = 0; x < width; x++)
        out[x] = in[x] != 0 || zero_is_a_value ? byte_of(level_of(levels, 0, in[x])) : 0;
}

static void show_vectors(const float *in, int width, struct levels levels, uint8_t *out)
{
    for (int x = 0; x < width; x++, in += 4, out += 3)
        for (int c = 0; c < 3; c++)
            out[c] = in[3] != 0 ? byte_of(level_of(levels, c, in[c])) : 0;
}

static void show_light(const float *in, int width, struct levels levels, bool everywhere,
                       uint8_t *out)
{
    const uint8_t *encode = srgb_tables()->from_linear;
    for (int x = 0; x < width; x++, in += 4, out += 3)
        for (int c = 0; c < 3; c++) {
            double level = everywhere || in[3] != 0 ? level_of(levels, c, in[c]) : 0;
            out[c] = encode[(int)(level * SRGB_LINEAR_MAX + 0.5)];
        }
}

static void show_uvs(const float *in, int width, struct levels levels, bool repeat, uint8_t *out)
{
    for (int x = 0; x < width; x++, in += 4, out += 3) {
        for (int c = 0; c < 2; c++) {
            bool outside = fabsf(in[c] - 0.5F) > 0.501F; /* by more than rounding at an edge */
            float value = repeat && outside ? in[c] - floorf(in[c]) : in[c];
            out[c] = in[3] != 0 ? byte_of(level_of(levels, c, value)) : 0;
        }
        out[2] = 0;
    }
}

/* Steps through the RGB cube by Roberts's low-discrepancy sequence R3, whose first n points are
 * far apart for every n: no two of the 65,535 numbers share a colour. */
static void show_false_colors(const uint16_t *in, int width, uint8_t *out)
{
    static const uint32_t steps[3] = {3518319155U, 2882110345U, 2360945575U}; /* of 2^32 */
    for (int x = 0; x < width; x++, in += 2, out += 3)
        for (int c = 0; c < 3; c++) {
            uint32_t phase = *in * steps[c] + ((uint32_t)c << 30);
            out[c] = *in ? (uint8_t)(48 + ((phase >> 16) * 208 >> 16)) : 0;
        }
}

/* Black, blue, red, yellow, white: ever brighter. */
static void show_ramp(const uint16_t *in, int width, struct levels levels, uint8_t *out)
{
    static const double stops[][3] = {
        {0, 0, 0}, {0.15, 0.1, 0.75}, {0.9, 0.15, 0.25}, {1, 0.8, 0}, {1, 1, 1}};
    for (int x = 0; x < width; x++, in += 2, out += 3) {
        double place = *in ? 4 * level_of(levels, 0, *in) : 0;
        int stop = place < 3 ? (int)place : 3;
        for (int c = 0; c < 3; c++)
            out[c] =
                byte_of(stops[stop][c] + (stops[stop + 1][c] - stops[stop][c]) * (place - stop));
    }
}

/* Red to the right, then green and blue at each further third of a turn, clockwise. */
static void show_motion(const float *in, int width, struct levels levels, uint8_t *out)
{
    static const double hues[3][2] = {{1, 0}, {-0.5, 0.866025}, {-0.5, -0.866025}};
    for (int x = 0; x < width; x++, in += 4, out += 3) {
        double speed = sqrt((double)in[0] * in[0] + (double)in[1] * in[1]);
        double strength = level_of(levels, 0, speed), per_speed = speed > 0 ? 1 / speed : 0;
        for (int c = 0; c < 3; c++) {
            double hue = clamp(0.5 + (in[0] * hues[c][0] + in[1] * hues[c][1]) * per_speed, 0, 1);
            out[c] = in[3] != 0 ? byte_of(1 - strength * (1 - hue)) : 0;
        }
    }
}

/* Alpha keeps its value, unless it is the component that is shown. */
static void range_bytes(const struct encode_request *request, struct levels levels, int components,
                        uint8_t *row)
{
    int ranged = request->output.component.value == 3 ? components : 3;
    for (int x = 0; x < request->width; x++, row += components)
        for (int c = 0; c < ranged; c++)
            row[c] = byte_of(level_of(levels, 0, row[c]));
}

/* A picture that has lost its alpha is opaque. */
static void show_one_component(const struct encode_request *request, int components, uint8_t *row)
{
    int shown = request->output.component.value;
    for (int x = 0; components >= 3 && x < request->width; x++, row += components) {
        memset(row, shown < components ? row[shown] : UINT8_MAX, 3);
        if (components == 4)
            row[3] = UINT8_MAX;
    }
}

static void show_row(const struct encode_request *request, const void *in, struct levels levels,
                     uint8_t *out)
{
    enum channel channel = request->output.channel;
    enum channel_look look = channel_rows[channel].look;
    int width = request->width;
    if (look == LOOK_FALSE_COLOR)
        show_false_colors((const uint16_t *)in + channel_rows[channel].word, width, out);
    else if (look == LOOK_RAMP)
        show_ramp(in, width, levels, out);
    else if (look == LOOK_MOTION)
        show_motion(in, width, levels, out);
    else if (look == LOOK_LIGHT)
        show_light(in, width, levels, channel_is_lit(channel), out);
    else if (look == LOOK_REPEATING)
        show_uvs(in, width, levels, !request->output.range.given, out);
    else if (channel_raster_type(channel) == RASTER_VECTOR)
        show_vectors(in, width, levels, out);
    else
        show_scalars(in, width, levels, look == LOOK_FRACTION, out);
}

/* Values for programs */

/* Four at a time; `in` holds that many. PNG's 16-bit samples are big-endian. */
static inline u8x16 four_steps(const float *in, float per_metre, i32x4 *too_far)
{
    f32x4 metres = (f32x4)u8x16_load(in), rounded = metres * per_metre + 0.5F;
    i32x4 beyond = rounded >= 65536, within = (rounded >= 1) & ~beyond;
    i32x4 surface = (metres > 0) | (metres < 0);
    i32x4 whole = __builtin_convertvector((f32x4)((i32x4)rounded & within), i32x4);
    whole |= (beyond & 65535) | (surface & ~within & 1);
    *too_far |= beyond;
    return __builtin_shufflevector((u8x16)whole, (u8x16)whole, 1, 0, 5, 4, 9, 8, 13, 12, 0, 0, 0, 0,
                                   0, 0, 0, 0);
}

VECTORIZED static bool write_steps(const float *in, size_t width, float per_metre, uint8_t *out)
{
    i32x4 too_far = {0};
    size_t x = 0;
    for (; x + 4 <= width; x += 4) {
        u8x16 samples = four_steps(in + x, per_metre, &too_far);
        memcpy(out + 2 * x, &samples, 8);
    }
    float rest[4] = {0};
    memcpy(rest, in + x, (width - x) * sizeof(float));
    u8x16 samples = four_steps(rest, per_metre, &too_far);
    memcpy(out + 2 * x, &samples, (width - x) * 2);
    return !(too_far[0] | too_far[1] | too_far[2] | too_far[3]);
}

/* Takes two bytes from each pixel of four, in the order given. */
VECTORIZED static void write_wholes(const uint8_t *in, size_t width, int first, int second,
                                    uint8_t *out)
{
    size_t x = 0;
    for (; x + 4 <= width; x += 4) {
        i32x4 pixels = (i32x4)u8x16_load(in + 4 * x);
        u8x16 pairs = (u8x16)((pixels >> 8 * first & 255) | (pixels >> 8 * second & 255) << 8);
        pairs =
            __builtin_shufflevector(pairs, pairs, 0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0);
        memcpy(out + 2 * x, &pairs, 8);
    }
    for (; x < width; x++) {
        out[2 * x] = in[4 * x + first];
        out[2 * x + 1] = in[4 * x + second];
    }
}

/* Inlined for each pair of sizes, so that the copies become plain moves. */
static inline void keep_start_of_pixels(const uint8_t *in, size_t width, size_t pixel_bytes,
                                        size_t kept, uint8_t *out)
{
    for (size_t x = 0; x < width; x++)
        memcpy(out + x * kept, in + x * pixel_bytes, kept);
}

static void copy_row(const uint8_t *in, size_t width, size_t pixel_bytes, size_t kept, uint8_t *out)
{
    if (kept == pixel_bytes)
        memcpy(out, in, width * kept);
    else if (kept == 3)
        keep_start_of_pixels(in, width, 4, 3, out);
    else if (kept == 8)
        keep_start_of_pixels(in, width, 16, 8, out);
    else
        keep_start_of_pixels(in, width, 16, 12, out);
}

bool samples_convert_row(const struct encode_request *request, const struct levels *levels, int row,
                         uint8_t *out)
{
    const void *in = samples_source_row(request, row);
    enum raster_type raster = channel_raster_type(request->output.channel);
    enum format_content content = content_of(request);
    struct sample_layout layout = samples_layout(request);
    if (content == CONTENT_PICTURE && raster != RASTER_BYTES) {
        show_row(request, in, *levels, out);
    } else if (raster == RASTER_WHOLE) {
        int low = 2 * channel_rows[request->output.channel].word, swap = content == CONTENT_WHOLE16;
        write_wholes(in, request->width, low + swap, low + !swap, out);
    } else if (content == CONTENT_WHOLE16 && raster == RASTER_SCALAR) {
        return write_steps(in, request->width, (float)(1 / request->output.unit), out);
    } else {
        copy_row(in, request->width, raster_pixel_bytes(raster), layout.components * layout.bytes,
                 out);
        if (content == CONTENT_PICTURE && request->output.range.given)
            range_bytes(request, *levels, layout.components, out);
    }
    if (request->output.component.given && raster != RASTER_WHOLE)
        show_one_component(request, layout.components, out);
    return true;
}

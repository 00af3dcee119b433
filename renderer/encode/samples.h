/* What each channel's pixels become as a format's content, a row at a time. Private to this folder.
 */
#pragma once

#include "renderer/encode/request.h"

struct sample_layout {
    int components, bytes; /* in a pixel; in a component */
};

struct sample_layout samples_layout(const struct encode_request *request);
size_t samples_row_bytes(const struct encode_request *request);

/* The least and greatest finite values on surfaces. Where there are none, low > high. */
struct value_span {
    float low[3], high[3];
};

/* Whether the picture is ranged by its own values, so that every row must be measured first. */
bool samples_need_span(const struct encode_request *request);
struct value_span samples_measure(const struct encode_request *request, int first_row, int rows);
struct value_span value_span_union(struct value_span a, struct value_span b);

/* A picture's level, from 0 to 1, is (value - origin) * gain + lift, but at least `lift`. */
struct levels {
    double origin[3], gain, lift;
};

/* `span` matters only if samples_need_span. */
struct levels samples_levels(const struct encode_request *request, struct value_span span);

const void *samples_source_row(const struct encode_request *request, int row);

/* Whether a row is just its source's bytes, with or without every fourth. */
bool samples_are_bytes(const struct encode_request *request);

/* Whether a fourth component is there and means opacity. */
bool samples_have_alpha(const struct encode_request *request);

/* Writes a row as the format's content. Returns false if a value was too
 * large for the format. */
bool samples_convert_row(const struct encode_request *request, const struct levels *levels, int row,
                         uint8_t *out);

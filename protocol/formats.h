/* The table of output formats. A new format is a row here and a file in renderer/encode that
 * defines its `struct encoder`; then `make update-job-docs`. */
#pragma once

#include "protocol/channels.h"

/* What a format's samples are. */
enum format_content {
    CONTENT_PICTURE, /* 8 bits, in the channel's look; an output's `range` applies */
    CONTENT_WHOLE16, /* big-endian; metres become steps of the output's `unit` */
    CONTENT_VALUES,  /* the channel's own numbers, little-endian */
    CONTENT_TEXT,
};

enum {
    ANY_IMAGE = VALUES_BYTES | VALUES_NAMES | VALUES_COUNTS | VALUES_METRES | VALUES_REAL,
};

struct format_row {
    const char *name, *suffix, *media_type;
    const char *title; /* on the viewer's button */
    const char *doc;
    enum format_content content;
    unsigned takes; /* enum channel_values */
    const char *other_suffix;
    bool lossy;    /* an output's `quality` applies */
    int most_side; /* in pixels, if the format has a limit */
};

/* The first that takes a channel is its default. Where two share a suffix, a file's name means the
 * earlier. */
#define FORMATS(X)                                                                                 \
    X(PNG, png, ".png", "image/png", "PNG", "An 8-bit picture for people", CONTENT_PICTURE,        \
      .takes = ANY_IMAGE)                                                                          \
    X(PNG16, png16, ".png", "image/png", "16-bit PNG", "Whole numbers in a 16-bit grey PNG",       \
      CONTENT_WHOLE16, .takes = VALUES_METRES | VALUES_NAMES)                                      \
    X(NPY, npy, ".npy", "application/octet-stream", "NumPy array", "The values themselves",        \
      CONTENT_VALUES, .takes = ANY_IMAGE)                                                          \
    X(JPEG, jpeg, ".jpg", "image/jpeg", "JPEG",                                                    \
      "The same picture as `png`, smaller and without alpha", CONTENT_PICTURE, .takes = ANY_IMAGE, \
      .other_suffix = ".jpeg", .lossy = true, .most_side = 65500)                                  \
    X(WEBP, webp, ".webp", "image/webp", "WebP",                                                   \
      "The same picture as `png`, smaller and with alpha", CONTENT_PICTURE, .takes = ANY_IMAGE,    \
      .lossy = true, .most_side = 16383)                                                           \
    X(EXR, exr, ".exr", "image/x-exr", "OpenEXR", "The values as 32-bit floats", CONTENT_VALUES,   \
      .takes = ANY_IMAGE)                                                                          \
    X(JSON, json, ".json", "application/json", "JSON", "Text in UTF-8", CONTENT_TEXT,              \
      .takes = VALUES_TEXT)

enum format {
#define X(id, ...) FORMAT_##id,
    FORMATS(X)
#undef X
        FORMAT_COUNT
};

extern const struct format_row format_rows[FORMAT_COUNT];
extern const char *const format_names[]; /* ends with NULL */

bool format_takes(enum format format, enum channel channel);
enum format format_usual_for(enum channel channel);

/* Whether an output's `unit` applies. */
bool format_counts_steps(enum format format, enum channel channel);

/* For a suffix such as ".png", in any letter case: whether it suits a format, and which it means.
 */
bool format_has_suffix(enum format format, const char *suffix);
bool format_of_suffix(const char *suffix, enum format *format);

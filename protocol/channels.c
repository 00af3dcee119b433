#include "protocol/channels.h"

#include <string.h>

const struct channel_row channel_rows[CHANNEL_COUNT] = {
#define X(id, ...) [CHANNEL_##id] = {.name = __VA_ARGS__},
    CHANNELS(X)
#undef X
};

const char *const channel_names[CHANNEL_COUNT + 1] = {
#define X(id, name, ...) name,
    CHANNELS(X)
#undef X
};

const char *const space_names[] = {[SPACE_VIEW] = "view", [SPACE_WORLD] = "world", NULL};

enum raster_type channel_raster_type(enum channel channel)
{
    const struct channel_row *row = &channel_rows[channel];
    if (row->values == VALUES_BYTES)
        return RASTER_BYTES;
    if (row->values == VALUES_NAMES || row->values == VALUES_COUNTS)
        return RASTER_WHOLE;
    return row->letters ? RASTER_VECTOR : RASTER_SCALAR;
}

size_t raster_pixel_bytes(enum raster_type type)
{
    return type == RASTER_VECTOR ? 16 : 4;
}

int channel_components(enum channel channel)
{
    const char *letters = channel_rows[channel].letters;
    return letters ? (int)strlen(letters) : 1;
}

int channel_component_bytes(enum channel channel)
{
    enum raster_type raster = channel_raster_type(channel);
    return raster == RASTER_BYTES ? 1 : raster == RASTER_WHOLE ? 2 : 4;
}

bool channel_is_lit(enum channel channel)
{
    enum channel_source source = channel_rows[channel].source;
    return source == SOURCE_PICTURE || source == SOURCE_RADIANCE;
}

bool channel_takes_range(enum channel channel)
{
    return channel_rows[channel].look != LOOK_FALSE_COLOR;
}

#include "protocol/channels.h"

const struct channel_row channel_rows[CHANNEL_COUNT] = {
#define X(id, ...) [CHANNEL_##id] = {.name = __VA_ARGS__},
    CHANNELS(X)
#undef X
};

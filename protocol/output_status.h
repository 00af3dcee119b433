/* The tables of channels and formats as `status` gives them, so that a client needs no list of its
 * own. docs/protocol.md describes the members. The caller owns the results. */
#pragma once

#include <cjson/cJSON.h>

cJSON *channels_describe(void);
cJSON *formats_describe(void);

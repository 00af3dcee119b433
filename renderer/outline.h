/* The answer to the question `outline`: what a frame holds that its job does not spell out. */
#pragma once

#include "renderer/scene/sequence.h"

#include <cjson/cJSON.h>

/* The caller owns the result, which is NULL on failure. */
cJSON *outline_describe(struct sequence_state *sequence, size_t index, struct error *err);

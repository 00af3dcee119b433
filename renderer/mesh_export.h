/* The answer to the question `mesh`: what a frame draws under one id, in its model's own
 * coordinates. docs/protocol.md has its members. */
#pragma once

#include "renderer/scene/sequence.h"

#include <cjson/cJSON.h>

/* The caller owns the result, which is NULL on failure. */
cJSON *mesh_export(struct sequence_state *sequence, size_t index, uint64_t id, struct error *err);

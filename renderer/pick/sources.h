/* The `lights` of a pick: each source with its share, or the reason why it has none. */
#pragma once

#include "renderer/pick/layers.h"

/* Adds `radiance` and `lights` to the answer. */
bool sources_describe(cJSON *answer, const struct picking *picking, const struct layers *layers,
                      struct error *err);

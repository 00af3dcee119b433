/* Explains one pixel: docs/pick.md has the answer's members. */
#pragma once

#include "renderer/pick/picking.h"

/* NULL on failure. The caller owns the result. */
cJSON *pick_describe(const struct picking *picking, struct error *err);

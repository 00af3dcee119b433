/* The answer to the question `info`. */
#pragma once

#include "renderer/scene/sequence.h"

#include <cjson/cJSON.h>

/* Describes the first model among the objects of an open sequence. The caller owns the result.
 * Returns NULL on failure, which is ERROR_MISSING_FILES if a variant's images are yet to be sent.
 */
cJSON *model_info_describe(struct sequence_state *sequence, struct error *err);

/* These add its members `animations` and `joints` alone. */
void model_info_add_animations(cJSON *info, const struct model *model);
void model_info_add_joints(cJSON *info, const struct model *model);

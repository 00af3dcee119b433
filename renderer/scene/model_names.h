/* What to say when a job names something that a model does not have. */
#pragma once

#include "renderer/assets/models/model.h"

/* Fails with invalid_job at `path`, and lists the nodes of the model, which the job calls `file`.
 */
bool model_refuse_node(const struct model *model, const char *file, const char *node,
                       const char *path, struct error *err);
/* The same for a joint, without a path. */
bool model_refuse_joint(const struct model *model, const char *file, const char *joint,
                        struct error *err);

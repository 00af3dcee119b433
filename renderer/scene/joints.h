/* An object's `joints`, matched with those of its model. */
#pragma once

#include "renderer/assets/models/model.h"

/* Returns what joint_motion takes, in `arena`. Fails with invalid_job, naming the joint, if the
 * model lacks it or it takes other numbers. */
const struct job_joint *const *joints_match(const struct job_object *object,
                                            const struct model *model, struct arena *arena,
                                            struct string_set *warnings, struct error *err);

#include "renderer/scene/joints.h"

#include "renderer/assets/models/joints.h"
#include "renderer/scene/model_names.h"

/* Limits are not enforced, since simulators overshoot them. But a whole turn is no overshoot. */
static void warn_about_value(const struct job_object *object, const struct model_joint *joint,
                             double value, struct string_set *warnings)
{
    if (joint->type == JOINT_FIXED && value != 0)
        warnings_add(warnings, "%s: joint \"%s\" is fixed, so its value has no effect",
                     object->model, joint->name);
    if (joint->type == JOINT_REVOLUTE && fabs(value) > 2 * M_PI &&
        (value < joint->lower - 1 || value > joint->upper + 1))
        warnings_add(warnings,
                     "%s: joint \"%s\" is far past its limits, %g to %g; joints are in radians",
                     object->model, joint->name, joint->lower, joint->upper);
}

static bool match(const struct job_object *object, const struct model *model,
                  const struct job_joint *given, const struct job_joint **settings,
                  struct string_set *warnings, struct error *err)
{
    size_t place = 0, count = 0;
    if (!string_set_find(&model->joint_names, given->name, &place))
        return model_refuse_joint(model, object->model, given->name, err);
    const struct model_joint *joint = &model->joints[place];
    const double *values = joint_values(given, &count);
    /* A plain 0 leaves any joint at rest. */
    bool at_rest = count == 1 && values[0] == 0 && !joint_is_single(joint);
    if (!at_rest && !joint_takes(joint->type, count))
        return FAIL(err, ERROR_INVALID_JOB, "this joint takes %s",
                    joint_values_in_words(joint->type));
    warn_about_value(object, joint, values[0], warnings);
    settings[place] = at_rest ? NULL : given;
    return true;
}

const struct job_joint *const *joints_match(const struct job_object *object,
                                            const struct model *model, struct arena *arena,
                                            struct string_set *warnings, struct error *err)
{
    const struct job_joint **settings =
        ARENA_NEW(arena, const struct job_joint *, model->joint_names.count);
    for (size_t i = 0; i < object->joint_count; i++) {
        if (!match(object, model, &object->joints[i], settings, warnings, err)) {
            error_set_path(err, "%s.joints.%s", object->path, object->joints[i].name);
            return NULL;
        }
    }
    return settings;
}

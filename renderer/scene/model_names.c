#include "renderer/scene/model_names.h"

#include <string.h>

enum { MOST_LISTED = 16 };

/* Where not all can be listed, these come first. */
static bool resembles(const char *name, const char *wanted)
{
    return strcasestr(name, wanted) || strcasestr(wanted, name);
}

/* Releases `names`, of which one past MOST_LISTED is enough. */
static bool refuse(const char *file, const char *noun, const char *wanted, struct string_set *names,
                   const char *path, struct error *err)
{
    struct buffer list = {0};
    for (size_t i = 0; i < names->count && i < MOST_LISTED; i++)
        buffer_printf(&list, "%s\"%s\"", i ? ", " : "", names->items[i]);
    buffer_printf(&list, "%s",
                  !names->count                ? "none"
                  : names->count > MOST_LISTED ? " and more"
                                               : "");
    error_set(err, ERROR_INVALID_JOB, "%s has no %s named \"%s\"; it has %.*s", file, noun, wanted,
              (int)list.size, (const char *)list.data);
    error_set_path(err, "%s", path);
    buffer_release(&list);
    string_set_release(names);
    return false;
}

bool model_refuse_node(const struct model *model, const char *file, const char *node,
                       const char *path, struct error *err)
{
    struct string_set names = {0};
    for (int any = 0; any <= 1; any++)
        for (size_t i = 0; i < model->node_count && names.count <= MOST_LISTED; i++)
            if (model->nodes[i].name[0] && (any || resembles(model->nodes[i].name, node)))
                string_set_add(&names, model->nodes[i].name);
    return refuse(file, "node", node, &names, path, err);
}

bool model_refuse_joint(const struct model *model, const char *file, const char *joint,
                        struct error *err)
{
    struct string_set names = {0};
    for (int any = 0; any <= 1; any++)
        for (size_t i = 0; i < model->joint_names.count && names.count <= MOST_LISTED; i++)
            if (model->joints[i].type != JOINT_FIXED &&
                (any || resembles(model->joints[i].name, joint)))
                string_set_add(&names, model->joints[i].name);
    return refuse(file, "joint", joint, &names, "", err);
}

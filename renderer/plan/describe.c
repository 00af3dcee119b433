#include "renderer/plan/describe.h"

#include <stdio.h>

static const struct {
    const char *name;
    int bytes;
} formats[TARGET_FORMAT_COUNT] = {
    [TARGET_RGBA8] = {"rgba8", 4},      [TARGET_RGBA16F] = {"rgba16f", 8},
    [TARGET_RGBA32F] = {"rgba32f", 16}, [TARGET_R32UI] = {"r32ui", 4},
    [TARGET_DEPTH] = {"depth32f", 4},   [TARGET_DEPTH_STENCIL] = {"depth32f_stencil8", 8},
    [TARGET_RG32UI] = {"rg32ui", 8},    [TARGET_RGBA32UI] = {"rgba32ui", 16},
    [TARGET_TABLE] = {"table", 0},      [TARGET_SHADOW_MAPS] = {"depth32f layers", 4},
};

static const char *const pass_names[PASS_COUNT] = {
#define X(id, name) #name,
    PASSES(X)
#undef X
};

static cJSON *add_entry(cJSON *list)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(list, entry);
    return entry;
}

static cJSON *name_of(const struct plan_target *target)
{
    char name[64];
    snprintf(name, sizeof name, "%s#%d", target->name, target->number + 1);
    return cJSON_CreateString(name);
}

static void describe_view(const struct plan *plan, const struct plan_view *view, cJSON *entry)
{
    char name[64] = "whole frame";
    if (view->view.height < plan->given.view->height)
        snprintf(name, sizeof name, "rows %d to %d", view->top, view->top + view->view.height - 1);
    cJSON_AddStringToObject(entry, "name", name);
    cJSON_AddNumberToObject(entry, "width", view->view.width);
    cJSON_AddNumberToObject(entry, "height", view->view.height);
    cJSON_AddNumberToObject(entry, "opaque_draws", (double)view->draws.opaque.count);
    cJSON_AddNumberToObject(entry, "blended_draws", (double)view->draws.blended.count);
    cJSON_AddNumberToObject(entry, "key_lights", view->lights.key_count);
    cJSON_AddNumberToObject(entry, "unbounded_lights", (double)view->lights.unbounded_count);
    cJSON_AddNumberToObject(entry, "local_lights", (double)view->lights.local_count);
}

static void describe_target(const struct plan_target *target, cJSON *entry)
{
    bool sized = target->format != TARGET_TABLE;
    cJSON_AddItemToObject(entry, "name", name_of(target));
    cJSON_AddStringToObject(entry, "format", formats[target->format].name);
    cJSON_AddNumberToObject(entry, "width", sized ? target->width : 0);
    cJSON_AddNumberToObject(entry, "height", sized ? target->height : 0);
    cJSON_AddNumberToObject(entry, "samples", target->samples);
}

static void describe_step(const struct plan *plan, const struct step *step, cJSON *entry)
{
    cJSON_AddStringToObject(entry, "pass", pass_names[step->pass]);
    cJSON_AddNumberToObject(entry, "view", (double)(step->view - plan->views));
    cJSON *reads = cJSON_AddArrayToObject(entry, "reads");
    cJSON *writes = cJSON_AddArrayToObject(entry, "writes");
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (step->reads[role])
            cJSON_AddItemToArray(reads, name_of(step->reads[role]));
        if (step->writes[role])
            cJSON_AddItemToArray(writes, name_of(step->writes[role]));
    }
    cJSON_AddStringToObject(entry, "why", step->why);
}

cJSON *plan_describe(const struct plan *plan)
{
    cJSON *described = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(described, "choices");
    for (int i = 0; i < plan->choice_count; i++) {
        cJSON *entry = add_entry(list);
        cJSON_AddStringToObject(entry, "what", plan->choices[i].what);
        cJSON_AddStringToObject(entry, "value", plan->choices[i].value);
        cJSON_AddStringToObject(entry, "why", plan->choices[i].why);
    }
    list = cJSON_AddArrayToObject(described, "views");
    for (size_t i = 0; i < plan->view_count; i++)
        describe_view(plan, &plan->views[i], add_entry(list));
    list = cJSON_AddArrayToObject(described, "targets");
    for (const struct plan_target *target = plan->targets; target; target = target->next)
        describe_target(target, add_entry(list));
    list = cJSON_AddArrayToObject(described, "steps");
    for (const struct step *step = plan->steps; step; step = step->next)
        describe_step(plan, step, add_entry(list));
    return described;
}

double plan_target_bytes(const struct plan_target *target)
{
    return target ? (double)formats[target->format].bytes * target->width * target->height *
                        target->samples
                  : 0;
}

static void set_member(cJSON *stats, const char *name, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(stats, name);
    cJSON_AddItemToObject(stats, name, value);
}

static void add_to_sum(cJSON *stats, const char *name, double value)
{
    const cJSON *sum = cJSON_GetObjectItemCaseSensitive(stats, name);
    set_member(stats, name, cJSON_CreateNumber(value + (sum ? sum->valuedouble : 0)));
}

void plan_add_stats(const struct plan *plan, cJSON *stats)
{
    double most_bytes = 0, bytes = 0;
    int shadow_maps = 0;
    bool volumes = false;
    const struct plan_target *depth = NULL;
    for (const struct step *step = plan->steps; step; step = step->next) {
        shadow_maps += step->pass == PASS_SHADOW_MAP || step->pass == PASS_SILHOUETTES ||
                       step->pass == PASS_SKY_MAPS;
        volumes |= step->pass == PASS_VOLUMES;
        /* Further steps may fill the rest of a G-buffer, or add blended surfaces to it. */
        if (step->pass == PASS_GEOMETRY && (step->writes[ROLE_DEPTH] != depth ||
                                            step->writes[ROLE_PAINT] || step->writes[ROLE_PACKED]))
            bytes = plan_target_bytes(depth = step->writes[ROLE_DEPTH]);
        for (enum role role = 0; role <= ROLE_TRUTH; role++)
            bytes += plan_target_bytes(step->writes[role]);
        most_bytes = fmax(most_bytes, bytes);
    }
    set_member(stats, "gbuffer", cJSON_CreateString(layout_names[plan->layout]));
    set_member(stats, "bits_per_pixel", cJSON_CreateNumber(layout_bits_per_pixel(plan->layout)));
    set_member(stats, "gbuffer_bytes", cJSON_CreateNumber(most_bytes));
    set_member(stats, "lighting", cJSON_CreateString(volumes ? "volumes" : "tiled"));
    add_to_sum(stats, "draws", (double)plan->survey.draw_count);
    add_to_sum(stats, "vertices", (double)plan->survey.vertex_count);
    add_to_sum(stats, "shadow_maps_drawn", shadow_maps);
}

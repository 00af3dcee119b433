#include "clients/deferctl/test/node_ids.h"

#include "base/memory.h"
#include "clients/deferctl/session/exchange.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this, a manifest would be mostly names. */
enum { MOST_NODES = 4096 };

struct numbering {
    struct local_job *local;
    struct connection *server;
    cJSON *nodes;
    int last_id, room;
    struct string_set models;
    cJSON **names; /* of each one's nodes */
};

static void pass_ids_of(struct numbering *numbering, const struct job_object *object)
{
    if (object->id.value > numbering->last_id)
        numbering->last_id = object->id.value;
    for (size_t i = 0; i < object->part_count; i++)
        if (object->parts[i].id.value > numbering->last_id)
            numbering->last_id = object->parts[i].id.value;
}

/* Passes the ids that are taken, and tells which objects keep their model. Free the result. */
static bool *survey(struct numbering *numbering)
{
    const struct job *job = &numbering->local->job;
    bool *keeps_model = memory_zeroed(job->scene.object_count, sizeof *keeps_model);
    numbering->last_id = (int)job->scene.object_count;
    for (size_t i = 0; i < job->scene.object_count; i++) {
        keeps_model[i] = job->scene.objects[i].model;
        pass_ids_of(numbering, &job->scene.objects[i]);
    }
    for (size_t i = 0; job->frames.sequence == SEQUENCE_LIST && i < job->frames.count; i++)
        for (size_t k = 0; k < job->frames.list[i].change_count; k++) {
            const struct job_object_change *change = &job->frames.list[i].changes[k];
            pass_ids_of(numbering, &change->fields);
            if (change->fields.model || change->fields.mesh || change->fields.shape.given)
                keeps_model[change->place] = false;
        }
    int free_ids = UINT16_MAX - numbering->last_id;
    numbering->room = free_ids < MOST_NODES ? free_ids : MOST_NODES;
    return keeps_model;
}

/* Makes the names the keys of `names`, where those that differ only in letter case are one. */
static bool ask_for_names(struct numbering *numbering, const char *model, cJSON *names,
                          struct error *err)
{
    struct local_job *local = numbering->local;
    cJSON *whole_job = local->json, *question = request_create("info", 0);
    local->json = cJSON_CreateObject();
    struct exchange exchange = {.question = question};
    bool ok = job_path_set(local->json, "scene.objects[0].model", cJSON_CreateString(model), err) &&
              exchange_run(&exchange, local, numbering->server, err);
    const cJSON *info = cJSON_GetObjectItem(exchange.last.header, "info"), *node = NULL;
    int count = 0;
    cJSON_ArrayForEach (node, cJSON_GetObjectItem(info, "nodes")) {
        const char *name = cJSON_GetStringValue(node);
        if (count <= MOST_NODES && name && name[0] && !cJSON_HasObjectItem(names, name)) {
            cJSON_AddNullToObject(names, name);
            count++;
        }
    }
    reply_release(&exchange.last);
    cJSON_Delete(question);
    cJSON_Delete(local->json);
    local->json = whole_job;
    return ok;
}

static cJSON *object_in(cJSON *holder, const char *key)
{
    if (!cJSON_IsObject(cJSON_GetObjectItem(holder, key)))
        member_set(holder, key, cJSON_CreateObject());
    return cJSON_GetObjectItem(holder, key);
}

static bool number_nodes(struct numbering *numbering, cJSON *object, size_t place,
                         struct error *err)
{
    const char *model = member_text(object, "model");
    cJSON **names = &numbering->names[string_set_add(&numbering->models, model)];
    if (!*names && !ask_for_names(numbering, model, *names = cJSON_CreateObject(), err))
        return false;
    int count = cJSON_GetArraySize(*names);
    if (count < 2 || count > numbering->room)
        return true;
    numbering->room -= count;
    cJSON *parts = object_in(object, "parts");
    for (const cJSON *name = (*names)->child; name; name = name->next) {
        int id = ++numbering->last_id;
        member_set(object_in(parts, name->string), "id", cJSON_CreateNumber(id));
        cJSON *node = cJSON_CreateObject();
        cJSON_AddNumberToObject(node, "id", id);
        cJSON_AddNumberToObject(node, "object", (double)place);
        cJSON_AddStringToObject(node, "name", name->string);
        cJSON_AddItemToArray(numbering->nodes, node);
    }
    return true;
}

bool node_ids_assign(struct local_job *local, struct connection *server, cJSON *nodes,
                     struct error *err)
{
    struct numbering numbering = {
        local, server, nodes,
        .names = memory_zeroed(local->job.scene.object_count, sizeof(cJSON *))};
    bool *keeps_model = survey(&numbering), ok = true;
    cJSON *scene = cJSON_GetObjectItem(local->json, "scene"), *object = NULL;
    size_t place = 0;
    cJSON_ArrayForEach (object, cJSON_GetObjectItem(scene, "objects")) {
        ok = ok && (!keeps_model[place] || number_nodes(&numbering, object, place, err));
        place++;
    }
    for (size_t i = 0; i < numbering.models.count; i++)
        cJSON_Delete(numbering.names[i]);
    free(numbering.names);
    string_set_release(&numbering.models);
    free(keeps_model);
    return ok;
}

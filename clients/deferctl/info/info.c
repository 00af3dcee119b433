#include "clients/deferctl/info/info.h"

#include "base/memory.h"
#include "clients/deferctl/session/exchange.h"
#include "clients/deferctl/session/terminal.h"

enum { MOST_LISTED = 40 };

static void say_item(const cJSON *item)
{
    const char *name = cJSON_IsString(item) ? item->valuestring : member_text(item, "name");
    struct buffer line = {0};
    buffer_printf(&line, "  %s", name[0] ? name : "(no name)");
    if (cJSON_HasObjectItem(item, "seconds"))
        buffer_printf(&line, ", %.4g s", member_number(item, "seconds"));
    if (cJSON_HasObjectItem(item, "type"))
        buffer_printf(&line, ", %s", member_text(item, "type"));
    if (cJSON_HasObjectItem(item, "lower"))
        buffer_printf(&line, ", from %g to %g", member_number(item, "lower"),
                      member_number(item, "upper"));
    if (cJSON_HasObjectItem(item, "mimics"))
        buffer_printf(&line, ", follows %s", member_text(item, "mimics"));
    say(stdout, "%.*s", (int)line.size, (const char *)line.data);
    buffer_release(&line);
}

static void say_list(const char *title, const cJSON *items)
{
    int count = cJSON_GetArraySize(items), listed = 0, nameless = 0;
    say(stdout, "%s: %d", title, count);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, items) {
        if (cJSON_IsString(item) && !item->valuestring[0])
            nameless++;
        else if (listed++ < MOST_LISTED)
            say_item(item);
    }
    if (listed > MOST_LISTED)
        say(stdout, "  and %d more, which --json lists", listed - MOST_LISTED);
    if (nameless)
        say(stdout, "  (%d without a name)", nameless);
}

static double number_at(const cJSON *list, int index)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(list, index));
}

static void say_info(const cJSON *info)
{
    static const char *const lists[] = {"nodes",    "materials", "animations",
                                        "variants", "cameras",   "joints"};
    const cJSON *size = cJSON_GetObjectItem(info, "size");
    say(stdout, "size: %.4g x %.4g x %.4g m", number_at(size, 0), number_at(size, 1),
        number_at(size, 2));
    say(stdout, "triangles: %.0f", member_number(info, "triangles"));
    say(stdout, "vertices: %.0f", member_number(info, "vertices"));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        say_list(lists[i], cJSON_GetObjectItem(info, lists[i]));
    say_list("missing files", cJSON_GetObjectItem(info, "missing_files"));
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, cJSON_GetObjectItem(info, "warnings"))
        if (cJSON_IsString(warning))
            say_warning(warning->valuestring);
}

static bool report(const struct exchange *exchange, bool as_json, struct error *err)
{
    const cJSON *info = cJSON_GetObjectItem(exchange->last.header, "info");
    if (!cJSON_IsObject(info))
        return FAIL(err, ERROR_LOCAL, "the server finished without describing the model");
    if (as_json)
        say_json(info);
    else
        say_info(info);
    return true;
}

enum exit_status command_info(const struct options *options, struct connection *server,
                              struct error *err)
{
    cJSON *question = request_create("info", 0);
    struct local_job local = {0};
    struct exchange exchange = {.question = question};
    bool ok = local_job_load(&local, options->operands[0], options, server, err) &&
              exchange_run(&exchange, &local, server, err) && report(&exchange, options->json, err);
    reply_release(&exchange.last);
    local_job_release(&local);
    cJSON_Delete(question);
    return ok ? STATUS_OK : STATUS_ERROR;
}

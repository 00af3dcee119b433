/* deferctl pick: why a pixel looks as it does. */
#include "clients/deferctl/pick/pick.h"

#include "clients/deferctl/session/exchange.h"
#include "clients/deferctl/session/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const cJSON *member(const cJSON *json, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(json, key);
}

static void append_value(struct buffer *line, const cJSON *value)
{
    const cJSON *part;
    if (!value)
        return;
    if (cJSON_IsString(value))
        buffer_printf(line, " %s", value->valuestring);
    else if (cJSON_IsNumber(value))
        buffer_printf(line, value->valuedouble == value->valueint ? " %.0f" : " %.4g",
                      value->valuedouble);
    else if (cJSON_IsBool(value))
        buffer_printf(line, " %s", cJSON_IsTrue(value) ? "yes" : "no");
    cJSON_ArrayForEach (part, value)
        buffer_printf(line, " %.4g", part->valuedouble);
}

static void say_and_release(struct buffer *line)
{
    say(stdout, "%.*s", (int)line->size, (const char *)line->data);
    buffer_release(line);
}

/* With the factor that it comes from, where a map or vertex colours have changed that. */
static void say_value(int indent, const cJSON *value, const cJSON *factor)
{
    if (cJSON_IsNull(value) || cJSON_IsObject(value))
        return;
    struct buffer line = {0}, own = {0}, given = {0};
    buffer_printf(&line, "%*s%-*s", indent, "", 24 - indent, value->string);
    append_value(&own, value);
    append_value(&given, factor);
    buffer_append(&line, own.data, own.size);
    if (given.size && own.size &&
        (given.size < own.size || memcmp(given.data, own.data, own.size) != 0))
        buffer_printf(&line, "  (factor%.*s)", (int)given.size, (const char *)given.data);
    say_and_release(&line);
    buffer_release(&own);
    buffer_release(&given);
}

static void say_layer(const cJSON *layer)
{
    const cJSON *material = member(layer, "material"), *item;
    cJSON_ArrayForEach (item, layer)
        say_value(2, item, NULL);
    say(stdout, "  material");
    cJSON_ArrayForEach (item, material)
        say_value(4, item, member(member(material, "factors"), item->string));
    cJSON_ArrayForEach (item, member(material, "maps")) {
        struct buffer line = {0};
        buffer_printf(&line, "    %-20s", item->string);
        append_value(&line, member(item, "texel"));
        buffer_printf(&line, "  at uv");
        append_value(&line, member(item, "uv"));
        say_and_release(&line);
    }
}

static double sum_of(const cJSON *numbers)
{
    double sum = 0;
    const cJSON *number;
    cJSON_ArrayForEach (number, numbers)
        sum += number->valuedouble;
    return sum;
}

static void say_light(const cJSON *light, double total)
{
    const char *source = cJSON_GetStringValue(member(light, "source"));
    const cJSON *reason = member(light, "reason"), *share = member(light, "radiance");
    struct buffer line = {0};
    buffer_printf(&line, "  %-22s", source ? source : "");
    if (reason)
        buffer_printf(&line, " nothing:");
    append_value(&line, reason ? reason : share);
    if (!reason && total > 0)
        buffer_printf(&line, "  (%.0f%%)", 100 * sum_of(share) / total);
    say_and_release(&line);
}

static void say_pick(const cJSON *pick)
{
    const cJSON *layers = member(pick, "layers"), *item;
    int count = cJSON_GetArraySize(layers), number = 0;
    if (count == 0)
        say(stdout, "No surface");
    cJSON_ArrayForEach (item, layers) {
        if (count == 1)
            say(stdout, "Surface");
        else
            say(stdout, "Layer %d of %d", ++number, count);
        say_layer(item);
    }
    struct buffer line = {0};
    buffer_printf(&line, "%-24s", "Radiance");
    append_value(&line, member(pick, "radiance"));
    say_and_release(&line);
    cJSON_ArrayForEach (item, member(pick, "lights"))
        say_light(item, sum_of(member(pick, "radiance")));
}

static bool add_pixel(cJSON *question, const char *text, struct error *err)
{
    const char *rest = text;
    for (int axis = 0; axis < 2; axis++) {
        char *end = NULL;
        rest += strspn(rest, " ");
        long number = isdigit((unsigned char)*rest) ? strtol(rest, &end, 10) : -1;
        if (number < 0 || number > INT32_MAX || *end != (axis ? '\0' : ','))
            return FAIL(err, ERROR_LOCAL,
                        "a pixel is X,Y from the top left corner, such as 160,120, not \"%s\"",
                        text);
        cJSON_AddNumberToObject(question, axis ? "y" : "x", (double)number);
        rest = end + 1;
    }
    return true;
}

enum exit_status command_pick(const struct options *options, struct connection *server,
                              struct error *err)
{
    cJSON *question = request_create("pick", 0);
    cJSON_AddNumberToObject(question, "frame", options->frame.value);
    if (options->view)
        cJSON_AddStringToObject(question, "view", options->view);
    struct local_job local = {0};
    struct exchange exchange = {.question = question};
    bool ok = add_pixel(question, options->operands[1], err) &&
              local_job_load(&local, options->operands[0], options, server, err) &&
              exchange_run(&exchange, &local, server, err);
    const cJSON *pick = member(exchange.last.header, "pick");
    ok = ok && (cJSON_IsObject(pick) ||
                FAIL(err, ERROR_LOCAL, "the server finished without explaining the pixel"));
    if (ok && options->json)
        say_json(pick);
    else if (ok)
        say_pick(pick);
    exchange_say_warnings(&exchange);
    reply_release(&exchange.last);
    local_job_release(&local);
    cJSON_Delete(question);
    return ok ? STATUS_OK : STATUS_ERROR;
}

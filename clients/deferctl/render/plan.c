#include "clients/deferctl/render/plan.h"

#include "base/memory.h"
#include "clients/deferctl/session/exchange.h"
#include "clients/deferctl/session/terminal.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 9, GAP = 2 };

/* Each is a list in the plan, and each column a member of its items. */
static const struct table {
    const char *list, *title;
    const char *columns[MOST_COLUMNS + 1]; /* "#" is the item's place */
} tables[] = {
    {"choices", "Choices", {"what", "value", "why"}},
    {"views",
     "Views",
     {"#", "name", "width", "height", "opaque_draws", "blended_draws", "key_lights",
      "unbounded_lights", "local_lights"}},
    {"targets", "Targets", {"name", "format", "width", "height", "samples"}},
    {"steps", "Steps", {"#", "pass", "view", "reads", "writes", "why"}},
};

static void append_scalar(struct buffer *text, const cJSON *value)
{
    if (cJSON_IsString(value))
        buffer_printf(text, "%s", value->valuestring);
    else if (cJSON_IsNumber(value))
        buffer_printf(text, "%.15g", value->valuedouble);
}

/* A NULL item stands for the heading. Free the result. */
static char *print_cell(const cJSON *item, int place, const char *column)
{
    if (!item)
        return memory_printf("%s", column);
    if (strcmp(column, "#") == 0)
        return memory_printf("%d", place);
    const cJSON *value = cJSON_GetObjectItem(item, column), *part;
    struct buffer text = {0};
    append_scalar(&text, value);
    cJSON_ArrayForEach (part, value) {
        if (text.size)
            buffer_printf(&text, ", ");
        append_scalar(&text, part);
    }
    buffer_append(&text, "", 1);
    char *cell = text_harmless(text.size > 1 ? (const char *)text.data : "-");
    buffer_release(&text);
    return cell;
}

static int count_characters(const char *utf8)
{
    int count = 0;
    for (; *utf8; utf8++)
        count += (*utf8 & 0xc0) != 0x80;
    return count;
}

static void widen_columns(const struct table *table, const cJSON *item, int place, int *widths)
{
    for (int i = 0; table->columns[i]; i++) {
        char *cell = print_cell(item, place, table->columns[i]);
        int width = count_characters(cell);
        widths[i] = width > widths[i] ? width : widths[i];
        free(cell);
    }
}

static void say_row(const struct table *table, const cJSON *item, int place, const int *widths)
{
    struct buffer line = {0};
    for (int i = 0, padding = 0; table->columns[i]; i++) {
        char *cell = print_cell(item, place, table->columns[i]);
        buffer_printf(&line, "%*s%s", padding + GAP, "", cell);
        padding = widths[i] - count_characters(cell);
        free(cell);
    }
    say(stdout, "%.*s", (int)line.size, (const char *)line.data);
    buffer_release(&line);
}

static void say_table(const struct table *table, const cJSON *items)
{
    int widths[MOST_COLUMNS] = {0}, place = 0;
    const cJSON *item;
    widen_columns(table, NULL, 0, widths);
    cJSON_ArrayForEach (item, items)
        widen_columns(table, item, place++, widths);
    say(stdout, "%s", table->title);
    say_row(table, NULL, 0, widths);
    place = 0;
    cJSON_ArrayForEach (item, items)
        say_row(table, item, place++, widths);
}

static bool say_plan(const cJSON *plan, struct error *err)
{
    if (!cJSON_IsObject(plan))
        return FAIL(err, ERROR_LOCAL, "the server finished without sending a plan");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (i)
            putchar('\n');
        say_table(&tables[i], cJSON_GetObjectItem(plan, tables[i].list));
    }
    return true;
}

enum exit_status command_render_plan(const struct options *options, struct connection *server,
                                     struct error *err)
{
    if (options->output) {
        error_set(err, ERROR_LOCAL, "--plan writes no files, so it does not take --output");
        return STATUS_ERROR;
    }
    cJSON *question = request_create("plan", 0);
    cJSON_AddNumberToObject(question, "frame", options->frame.value);
    struct local_job local = {0};
    struct exchange exchange = {.question = question};
    bool ok = local_job_load(&local, options->operands[0], options, server, err) &&
              exchange_run(&exchange, &local, server, err) &&
              say_plan(cJSON_GetObjectItem(exchange.last.header, "plan"), err);
    exchange_say_warnings(&exchange);
    reply_release(&exchange.last);
    local_job_release(&local);
    cJSON_Delete(question);
    return ok ? STATUS_OK : STATUS_ERROR;
}

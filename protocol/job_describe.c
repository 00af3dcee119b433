/* describe-job: writes the documents that come from the field tables.
 *
 *   describe-job schema                    prints docs/job.schema.json
 *   describe-job reference < docs/job.md   prints it with fresh tables after each marker */
#include "protocol/field_messages.h"
#include "protocol/job_fields.h"
#include "protocol/job_schema.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RECORDS = 64 };

/* The records that have a table in the reference. */
struct tables {
    const struct record *records[MOST_RECORDS];
    bool printed[MOST_RECORDS];
    size_t count;
};

static const struct record *record_of(const struct field *form)
{
    for (const struct field *item = form->item; item; item = item->otherwise)
        if (item->record)
            return item->record;
    return form->record;
}

static void collect_tables(struct tables *tables, const struct record *record)
{
    for (size_t i = 0; i < tables->count; i++)
        if (tables->records[i] == record)
            return;
    if (!record || !record->title || tables->count == MOST_RECORDS)
        return;
    tables->records[tables->count++] = record;
    for (size_t i = 0; i < record->field_count; i++)
        for (const struct field *form = &record->fields[i]; form; form = form->otherwise)
            collect_tables(tables, record_of(form));
}

static void print_row(const struct record *record, const struct field *field)
{
    printf("| `%s` | %s | %s | %s", field->key, field_describe(field).text,
           field->required ? "required" : field_describe_default(field).text, field->doc);
    if (field_is_conditional(field))
        printf(". For %s", field_describe_only_for(record, field).text);
    const char *lead = ". See ";
    for (const struct field *form = field; form; form = form->otherwise) {
        const struct record *inner = record_of(form);
        if (inner && inner->title) {
            printf("%s[%s](#%s)", lead, inner->title, inner->name);
            lead = " and ";
        }
    }
    puts(" |");
}

static void print_table(const struct record *record)
{
    puts("| Field | Value | Default | Meaning |\n|---|---|---|---|");
    for (size_t i = 0; i < record->field_count; i++)
        print_row(record, &record->fields[i]);
}

static int print_reference(void)
{
    struct tables tables = {0};
    collect_tables(&tables, job_field.record);
    char *line = NULL, name[32];
    size_t capacity = 0;
    bool in_table = false;
    while (getline(&line, &capacity, stdin) > 0) {
        if (in_table && line[0] == '|')
            continue;
        fputs(line, stdout);
        in_table = sscanf(line, "<!-- fields: %31s", name) == 1;
        for (size_t i = 0; in_table && i < tables.count; i++) {
            if (strcmp(tables.records[i]->name, name) == 0) {
                print_table(tables.records[i]);
                tables.printed[i] = true;
            }
        }
    }
    free(line);
    for (size_t i = 0; i < tables.count; i++) {
        if (!tables.printed[i]) {
            fprintf(stderr, "describe-job: the reference lacks <!-- fields: %s -->\n",
                    tables.records[i]->name);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

/* One field a line, so that a change to a table is a small change to the file. */
static void print_json(const cJSON *json, int depth, bool is_field)
{
    if (is_field || !cJSON_IsObject(json)) {
        char *text = cJSON_PrintUnformatted(json);
        fputs(text, stdout);
        cJSON_free(text);
        return;
    }
    bool holds_fields = depth && (strcmp(json->string, "properties") == 0 ||
                                  strcmp(json->string, "dependencies") == 0);
    const cJSON *child;
    cJSON_ArrayForEach (child, json) {
        printf("%c\n%*s\"%s\": ", child == json->child ? '{' : ',', 2 * depth + 2, "",
               child->string);
        print_json(child, depth + 1, holds_fields);
    }
    printf("\n%*s}", 2 * depth, "");
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "reference") == 0)
        return print_reference();
    if (argc != 2 || strcmp(argv[1], "schema") != 0) {
        fputs("usage: describe-job schema | describe-job reference < docs/job.md\n", stderr);
        return 2;
    }
    cJSON *schema = job_schema();
    print_json(schema, 0, false);
    putchar('\n');
    cJSON_Delete(schema);
    return EXIT_SUCCESS;
}

#include "clients/deferctl/test/outcome.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

/* A control character, which text_harmless leaves in no other text. */
#define NAME_MARK '\x01'

static const char page_head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<title>deferctl test</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 90rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "section { border-left: 4px solid #2a2; padding-left: 1rem; margin: 1.5rem 0 }\n"
    ".failed { border-color: #d22 } .error { border-color: #e80 } .stale { border-color: #888 }\n"
    "code { background: #8883; border-radius: .25em; padding: 0 .25em }\n"
    "h2 { font-size: 1.2rem; margin: 0 } h3 { font-size: 1rem; margin: 1rem 0 .25rem }\n"
    "p, ul { margin: .25rem 0 } ul, figcaption { opacity: .75 }\n"
    "div { display: grid; grid-template-columns: repeat(3, 1fr); gap: .75rem }\n"
    "figure { margin: 0 } img { display: block; width: 100%; outline: 1px solid #8886 }\n"
    "</style>\n";

FILE *text_start(struct text *text)
{
    text->out = open_memstream(&text->content, &text->size);
    if (!text->out)
        memory_exhausted();
    return text->out;
}

char *text_finish(struct text *text)
{
    if (fclose(text->out) != 0)
        memory_exhausted();
    return text->content;
}

char *text_as_name(const char *name)
{
    char *harmless = text_harmless(name);
    char *marked = memory_printf("%c%s%c", NAME_MARK, harmless, NAME_MARK);
    free(harmless);
    return marked;
}

char *text_for_terminal(const char *text)
{
    char *copy = memory_printf("%s", text);
    for (char *mark = copy; (mark = strchr(mark, NAME_MARK));)
        *mark = '`';
    return copy;
}

size_t outcomes_with(const struct results *results, enum exit_status status)
{
    size_t found = 0;
    for (size_t i = 0; i < results->count; i++)
        found += results->outcomes[i].status == status;
    return found;
}

void outcome_release(struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->exhibit_count; i++) {
        free(outcome->exhibits[i].title);
        buffer_release(&outcome->exhibits[i].before);
        buffer_release(&outcome->exhibits[i].after);
        buffer_release(&outcome->exhibits[i].difference);
    }
    free(outcome->exhibits);
    string_set_release(&outcome->details);
    string_set_release(&outcome->warnings);
    free(outcome->summary);
    free(outcome->name);
    *outcome = (struct outcome){0};
}

void outcome_add_view(struct outcome *outcome, struct outcome *view, const char *name)
{
    if (view->summary) {
        char *earlier = outcome->summary;
        outcome->summary = memory_printf("%s%scamera %s: %s", earlier ? earlier : "",
                                         earlier ? "; " : "", name, view->summary);
        outcome->status = view->status;
        free(earlier);
    }
    for (size_t i = 0; i < view->details.count; i++) {
        char *detail = memory_printf("camera %s: %s", name, view->details.items[i]);
        string_set_add(&outcome->details, detail);
        free(detail);
    }
    for (size_t i = 0; i < view->warnings.count; i++)
        string_set_add(&outcome->warnings, view->warnings.items[i]);
    outcome->exhibits =
        memory_reserve(outcome->exhibits, &outcome->exhibit_capacity,
                       outcome->exhibit_count + view->exhibit_count, sizeof *outcome->exhibits);
    for (size_t i = 0; i < view->exhibit_count; i++) {
        struct exhibit exhibit = view->exhibits[i];
        view->exhibits[i] = (struct exhibit){.title = exhibit.title};
        exhibit.title = memory_printf("camera %s: %s", name, exhibit.title);
        outcome->exhibits[outcome->exhibit_count++] = exhibit;
    }
    outcome_release(view);
}

typedef void text_writer(FILE *out, const char *before, const char *text, const char *after);

/* Puts `text` between two pieces of markup, as content or an attribute's value, in HTML or XML. */
static void put_text(FILE *out, const char *before, const char *text, const char *after)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    char *harmless = text_harmless(text);
    fputs(before, out);
    for (const char *c = harmless; *c; c++) {
        const char *found = strchr(special, *c);
        if (found)
            fputs(entities[found - special], out);
        else
            fputc(*c, out);
    }
    fputs(after, out);
    free(harmless);
}

static void put_plain_sentence(FILE *out, const char *before, const char *text, const char *after)
{
    char *plain = text_for_terminal(text);
    put_text(out, before, plain, after);
    free(plain);
}

static void put_html_sentence(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    char *copy = memory_printf("%s", text), *rest = copy;
    for (bool is_name = false; rest; is_name = !is_name)
        put_text(out, is_name ? "<code>" : "", strsep(&rest, (const char[]){NAME_MARK, '\0'}),
                 is_name ? "</code>" : "");
    free(copy);
    fputs(after, out);
}

static void put_each(FILE *out, text_writer *put, const char *before,
                     const struct string_set *texts, const char *after)
{
    for (size_t i = 0; i < texts->count; i++)
        put(out, before, texts->items[i], after);
}

static bool save(const char *path, struct text *text, struct error *err)
{
    char *content = text_finish(text), *folder = path_folder(path);
    bool ok = (!folder[0] || disk_make_folder(folder, err)) &&
              staging_write(path, (struct bytes){(uint8_t *)content, text->size}, err);
    free(folder);
    free(content);
    return ok;
}

static void put_testcase(FILE *out, const struct outcome *outcome)
{
    put_text(out, "<testcase classname=\"deferctl\" name=\"", outcome->name, "\"");
    fprintf(out, " time=\"%.3f\">\n", outcome->seconds);
    if (outcome->status != STATUS_OK) {
        bool error = outcome->status == STATUS_ERROR;
        put_plain_sentence(out, error ? "<error message=\"" : "<failure message=\"",
                           outcome->summary, "\">");
        put_plain_sentence(out, "", outcome->summary, "\n");
        put_each(out, put_plain_sentence, "", &outcome->details, "\n");
        fputs(error ? "</error>\n" : "</failure>\n", out);
    }
    if (outcome->warnings.count) {
        fputs("<system-err>", out);
        put_each(out, put_text, "warning: ", &outcome->warnings, "\n");
        fputs("</system-err>\n", out);
    }
    fputs("</testcase>\n", out);
}

bool report_junit(const char *path, const struct results *results, struct error *err)
{
    const struct outcome *outcomes = results->outcomes;
    size_t count = results->count;
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds += outcomes[i].seconds;
    struct text text;
    FILE *out = text_start(&text);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    static const char *const elements[] = {"testsuites", "testsuite"};
    for (size_t i = 0; i < COUNT_OF(elements); i++)
        fprintf(
            out,
            "<%s name=\"deferctl\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
            elements[i], count, outcomes_with(results, STATUS_DIFFERENT),
            outcomes_with(results, STATUS_ERROR), seconds);
    for (size_t i = 0; i < count; i++)
        put_testcase(out, &outcomes[i]);
    if (results->stale.count) {
        fputs("<system-out>", out);
        put_each(out, put_text, "stale ", &results->stale, "\n");
        fputs("</system-out>\n", out);
    }
    fputs("</testsuite>\n</testsuites>\n", out);
    return save(path, &text, err);
}

static void put_figure(FILE *out, const char *caption, const struct buffer *png)
{
    char *base64 = memory_zeroed(BASE64_ENCODE_RAW_LENGTH(png->size) + 1, 1);
    base64_encode_raw(base64, png->size, png->data);
    fprintf(out,
            "<figure><img alt=\"%s\" src=\"data:image/png;base64,%s\">"
            "<figcaption>%s</figcaption></figure>\n",
            caption, base64, caption);
    free(base64);
}

static void put_section(FILE *out, const struct outcome *outcome, size_t place)
{
    static const char *const words[] = {"passed", "failed", "error"};
    fprintf(out, "<section class=\"%s\" id=\"job%zu\">\n", words[outcome->status], place);
    put_text(out, "<h2>", outcome->name, "</h2>\n");
    put_html_sentence(out, "<p>", outcome->summary ? outcome->summary : words[STATUS_OK],
                      "</p>\n<ul>\n");
    put_each(out, put_html_sentence, "<li>", &outcome->details, "</li>\n");
    put_each(out, put_text, "<li>warning: ", &outcome->warnings, "</li>\n");
    fputs("</ul>\n", out);
    for (size_t i = 0; i < outcome->exhibit_count; i++) {
        const struct exhibit *exhibit = &outcome->exhibits[i];
        put_text(out, "<h3>", exhibit->title, "</h3>\n<div>\n");
        put_figure(out, "before", &exhibit->before);
        put_figure(out, "after", &exhibit->after);
        if (exhibit->difference.size)
            put_figure(out, "difference: red changed, yellow is forgiven", &exhibit->difference);
        fputs("</div>\n", out);
    }
    fputs("</section>\n", out);
}

static void put_sections(FILE *out, const struct results *results, enum exit_status status)
{
    for (size_t i = 0; i < results->count; i++)
        if (results->outcomes[i].status == status)
            put_section(out, &results->outcomes[i], i);
}

/* One job's pictures fill several screens. */
static void put_contents(FILE *out, const struct results *results)
{
    fputs("<ol>\n", out);
    for (size_t i = 0; i < results->count; i++) {
        const struct outcome *outcome = &results->outcomes[i];
        if (outcome->status == STATUS_OK)
            continue;
        fprintf(out, "<li><a href=\"#job%zu\">", i);
        put_text(out, "", outcome->name, "</a>");
        put_html_sentence(out, ": ", outcome->summary, "</li>\n");
    }
    fputs("</ol>\n", out);
}

bool report_html(const char *path, const struct results *results, struct error *err)
{
    struct text text;
    FILE *out = text_start(&text);
    size_t passed = outcomes_with(results, STATUS_OK);
    fprintf(out, "%s<h1>%zu passed, %zu failed</h1>\n", page_head, passed, results->count - passed);
    if (results->count - passed > 1)
        put_contents(out, results);
    put_sections(out, results, STATUS_ERROR);
    put_sections(out, results, STATUS_DIFFERENT);
    if (results->stale.count) {
        fputs("<section class=\"stale\">\n<h2>Stale baselines</h2>\n<ul>\n", out);
        put_each(out, put_text, "<li>", &results->stale, "</li>\n");
        fputs("</ul>\n</section>\n", out);
    }
    put_sections(out, results, STATUS_OK);
    fputs("</html>\n", out);
    return save(path, &text, err);
}

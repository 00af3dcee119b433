/* What one job of `deferctl test` came to, and the reports that are made of it. */
#pragma once

#include "clients/deferctl/session/commands.h"

/* One layer of one frame, as PNG files. */
struct exhibit {
    char *title;
    struct buffer before, after, difference;
};

/* In `summary` and `details`, all is harmless but what text_as_name has marked. */
struct outcome {
    char *name;
    enum exit_status status;
    char *summary; /* one line, or NULL if all is well */
    struct string_set details, warnings;
    struct exhibit *exhibits;
    size_t exhibit_count, exhibit_capacity;
    double seconds;
};

struct results {
    struct outcome *outcomes;
    size_t count;
    struct string_set stale; /* a sentence for each baseline whose job has gone */
};

/* Both make the file's folder if they must. */
bool report_junit(const char *path, const struct results *results, struct error *err);
bool report_html(const char *path, const struct results *results, struct error *err);

/* A user's name, harmless and marked so that each report can set it off. Free the result. */
char *text_as_name(const char *name);

/* With the names between backticks. Free the result. */
char *text_for_terminal(const char *text);

size_t outcomes_with(const struct results *results, enum exit_status status);
/* Adds what one of the job's cameras came to, under its name, and releases that. */
void outcome_add_view(struct outcome *outcome, struct outcome *view, const char *name);
void outcome_release(struct outcome *outcome);

/* A stream that collects text. text_finish closes it and returns the text, for the caller to free.
 */
struct text {
    FILE *out;
    char *content;
    size_t size;
};
FILE *text_start(struct text *text);
char *text_finish(struct text *text);

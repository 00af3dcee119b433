/* What deferctl says to its user. Names and messages come from files and servers, so everything
 * that is printed goes through here. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>
#include <stdint.h>
#include <stdio.h>

/* For a fault on this side that none of the protocol's codes fits. */
#define ERROR_LOCAL ERROR_CODE_COUNT

/* Fails with "NAME: " and errno's text. */
#define FAIL_ERRNO(err, name) (error_set_errno(err, name), false)
void error_set_errno(struct error *err, const char *name);

/* The error as one line: its path, its message and its code. Free the result. */
char *error_describe(const struct error *err);

/* A copy that is valid UTF-8, with \xNN for each byte of a control character, of a mark that
 * reverses the text's direction, or of a character that XML forbids. Free the result. */
char *text_harmless(const char *text);

/* Prints one harmless line. */
__attribute__((format(printf, 2, 3))) void say(FILE *stream, const char *format, ...);
void say_error(const struct error *err);
void say_warning(const char *text);

/* From a clock that never jumps. */
double clock_seconds(void);

/* Draws a bar if stderr is a terminal; `total` is 0 if unknown. The next line said erases it. */
void progress_show(const char *unit, uint64_t done, uint64_t total);
void progress_hide(void);
/* The same, however lately it was drawn. */
void progress_redraw(const char *unit, uint64_t done, uint64_t total);
/* For a new process: the bar is its parent's. */
void progress_forget(void);

/* Prints it indented, and in one write, which `| head` cannot break. */
void say_json(const cJSON *json);

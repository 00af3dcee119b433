/* The syntax of header values that have parameters (RFC 9110, 5.6), in requests and in the parts
 * of a form. */
#pragma once

#include <stdbool.h>

/* Whether the value, without its parameters, is `token` in any letter case. Accepts NULL. */
bool http_field_is(const char *value, const char *token);

/* The parameter's value without quotes, or NULL. Accepts NULL. Free the result. */
char *http_field_parameter(const char *value, const char *name);

/* A parameter that names a field or a file, as UTF-8, in whichever way it was encoded. */
char *http_field_text(const char *value, const char *name);

/* Whether an Accept header ranks the media type `other` above `usual`, or names it and ranks it
 * no lower. Accepts NULL. */
bool http_accept_prefers(const char *accept, const char *other, const char *usual);

/* Decodes each %XX in place, except for %00. */
void percent_decode(char *text);

/* The front's part in Drake's render API: its form, as an ordinary job. */
#pragma once

#include "server/http/http_body.h"

bool drake_translate_form(const struct http_body *form, struct submission *submission,
                          struct error *err);

/* The message of an error, in the terms of Drake's form and not of the job. Free the result. */
char *drake_explain(const struct error *err);

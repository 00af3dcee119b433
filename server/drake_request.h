/* The front's part in Drake's render API: its form, as an ordinary job. */
#pragma once

#include "server/http_body.h"

bool drake_translate_form(const struct http_body *form, struct submission *submission,
                          struct error *err);

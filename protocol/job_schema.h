/* The field tables as a JSON Schema (draft 7, which editors know best). */
#pragma once

#include <cjson/cJSON.h>

/* The caller owns the result. */
cJSON *job_schema(void);

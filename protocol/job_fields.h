/* The tables of a job's fields. */
#pragma once

#include "protocol/field.h"

extern const struct field job_field; /* the whole job */
extern const struct record object_change_record;

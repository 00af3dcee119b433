/* The fields of a job's material. */
#pragma once

#include "protocol/field.h"
#include "protocol/job.h"

extern const struct record material_record;

/* Every field at its default, and none given. */
const struct job_material *job_default_material(void);

/* Replaces the fields of `material` that `changes` gives. */
void job_material_merge(struct job_material *material, const struct job_material *changes);

/* Whether it names any map. */
bool job_material_has_maps(const struct job_material *material);
